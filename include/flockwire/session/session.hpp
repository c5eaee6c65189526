#pragma once

// The native protocol with its socket and loop built in. Use one of these from one thread.

#include <flockwire/io/event_loop.hpp>
#include <flockwire/native/client.hpp>
#include <flockwire/native/server.hpp>

#include <filesystem>

namespace flockwire::session {

inline constexpr std::uint16_t default_port = 5003;

/// A server on a socket.
class Host final : public native::Server {
 public:
  /// Port 0 picks a free one. With a `lan_name` it also answers searches of the LAN, unless bound to loopback.
  static Result<std::unique_ptr<Host>> open(const Endpoint& bind, const native::ServerOptions& options = {});
  /// Shuts down, which takes at most the option `linger`.
  ~Host() override;

  /// Sends what has changed and handles traffic for `span`. With zero it never waits, as a game's frame needs.
  void run_for(Duration span = {});
  Endpoint local() const;

 private:
  struct Driver;
  Host(const native::ServerOptions& options, std::unique_ptr<Driver> driver);
  std::unique_ptr<Driver> driver_;
};

/// A client on a socket.
class Guest final : public native::Client {
 public:
  /// Waits until it is connected to `HOST[:PORT]`, or, if that is empty, to the first server found on the LAN. Unless
  /// `options` pins or judges the server, it trusts on first use, with default_known_servers().
  static Result<std::unique_ptr<Guest>> join(std::string_view server, native::ClientOptions options = {});
  /// Disconnects, after waiting up to the option `linger` for queued messages.
  ~Guest() override;

  /// As Host::run_for(). False once the connection has ended.
  bool run_for(Duration span = {});

 private:
  struct Driver;
  Guest(const Endpoint& server, const native::ClientOptions& options, std::unique_ptr<Driver> driver);
  std::unique_ptr<Driver> driver_;
};

/// Records a side's own traffic in the clear, as a capture for `flockwire decode`, `summary` and `track`, until the
/// side is destroyed or given another recorder. It writes on the calling thread. If writing fails, it calls `warn` and
/// stops.
Result<> record(native::Peer& peer, const std::filesystem::path& file, std::function<void(const Error&)> warn = {});

/// A server's own claims, which prove nothing.
struct FoundServer {
  Endpoint address;
  std::string name;
  native::Key key{};
  bool needs_secret = false;
  std::uint32_t clients = 0;
  std::uint32_t max_clients = 0;
};

/// Searches every attached network by multicast, for `wait`. The quickest to answer comes first; at most 256.
Result<std::vector<FoundServer>> find_servers(Duration wait = std::chrono::milliseconds{500});

/// The key in `file`, which is made, readable only by its owner, if it does not exist.
Result<native::KeyPair> load_or_make_key(const std::filesystem::path& file);

/// For ClientOptions::trust. It notes the server's key in `file` under `server_name` the first time, and refuses any
/// other from then on. If the file cannot be written it calls `warn`, and trusts the server this once.
std::function<Result<>(const native::ServerInfo&)> trust_on_first_use(std::filesystem::path file,
                                                                      std::string_view server_name,
                                                                      std::function<void(const Error&)> warn = {});
/// `flockwire/known_servers` in the user's folder for state; empty if the environment names none.
std::filesystem::path default_known_servers();

}  // namespace flockwire::session
