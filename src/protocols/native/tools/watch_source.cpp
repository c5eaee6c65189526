#include "protocols/native/tools/watch_source.hpp"
#include "base/core/files.hpp"
#include "base/core/text.hpp"
#include "protocols/native/session/plumbing.hpp"

#include <flockwire/io/node_runner.hpp>

#include <fmt/core.h>

namespace flockwire::tools {
namespace {

class NativeSource final : public WatchSource, private Node {
 public:
  NativeSource(const WatchContext& context, std::unique_ptr<io::UdpSocket> socket, const Endpoint& server,
               const native::ClientOptions& options)
      : context_(context),
        server_(server),
        socket_(std::move(socket)),
        client_(server, options),
        runner_(context.loop, *socket_, *this) {}

  Result<> finish() override {
    const bool connecting = client_.status() == native::Client::Status::connecting;
    finished_ = true;
    client_.disconnect();
    runner_.advance_now();
    if (connecting) return Error{fmt::format("no answer from {}", to_string(server_))};
    return {};
  }

 private:
  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    client_.receive(from, datagram, now, out);
    pass_on_events();
  }

  void advance(Time now, DatagramSink& out) override {
    client_.advance(now, out);
    pass_on_events();
  }

  Time next_deadline() const override { return client_.next_deadline(); }

  void pass_on_events() {
    using Kind = native::Event::Kind;
    for (const native::Event* event = nullptr; !finished_ && (event = client_.poll()) != nullptr;) {
      const auto key = static_cast<std::uint64_t>(event->entity);
      const native::Entity* entity = client_.find(event->entity);
      if (event->kind == Kind::connected) {
        context_.note(fmt::format("watching {}, key {}", to_string(server_), native::key_text(client_.server().key)));
      } else if (event->kind == Kind::disconnected) {
        context_.fail({event->reason});
      } else if (event->kind == Kind::vanished) {
        context_.gateway.withdraw(key);
      } else if (entity != nullptr && (event->kind == Kind::appeared || event->kind == Kind::updated)) {
        const auto& [name, model, type, airline] = entity->identity;
        const std::string handle = event->name.empty() ? std::to_string(key) : event->name;
        context_.gateway.publish(
            key, {name, model, type, airline, {}, false, handle, {client_.server().on_globe}},
            {{event->sampled_at.time_since_epoch(), event->state}, event->sampled_at, entity->controls}, io::now());
      }
    }
  }

  WatchContext context_;
  Endpoint server_;
  std::unique_ptr<io::UdpSocket> socket_;
  native::Client client_;
  io::NodeRunner runner_;
  bool finished_ = false;
};

/// With no name: this machine's server, else the LAN's first, else this machine's in case it keeps quiet or is
/// starting.
Result<Endpoint> choose_server(const std::string& name, const WatchContext& context) {
  const Duration wait =
      std::min(context.options.duration.value_or(Duration::max()), native::ClientOptions{}.connect_timeout);
  if (!name.empty()) return session::choose_address(context.loop, name, wait);
  const Endpoint local{Address::loopback(), session::default_port};
  if (session::server_answers_at(local, std::chrono::milliseconds{300})) return local;
  const auto found = session::find_servers();
  if (!found || found->empty()) {
    context.note(fmt::format("no server answered on the LAN; trying {}", to_string(local)));
    return local;
  }
  for (const session::FoundServer& server : *found) {
    context.note(fmt::format("found '{}' at {}, with {} of {} clients", server.name, to_string(server.address),
                             server.clients, server.max_clients));
  }
  return found->front().address;
}

Result<native::ClientOptions> client_options(const WatchOptions& given) {
  native::ClientOptions options{.name = "watch", .any_template = true, .report_updates = true};
  options.server_key = given.key;
  if (!given.secret_file.empty()) {
    const auto content = read_text_file(given.secret_file, 4096);
    if (!content) return content.error();
    options.secret = trim(*content);
  }
  options.interest = {given.range_m, given.centre_m.value_or(Vec3{0})};
  return options;
}

}  // namespace

Result<std::unique_ptr<WatchSource>> open_native_source(const WatchContext& context) {
  const WatchOptions& given = context.options;
  if (given.xpmp2 && given.server.empty()) return std::unique_ptr<WatchSource>();
  auto options = client_options(given);
  if (!options) return options.error();
  const auto server = choose_server(given.server, context);
  if (!server) return server.error();
  session::trust_by_default(*options, given.server, *server,
                            [note = context.note](const Error& error) { note(error.message); });
  auto socket = session::open_client_socket(context.loop, *server);
  if (!socket) return socket.error();
  return {std::make_unique<NativeSource>(context, std::move(*socket), *server, *options)};
}

}  // namespace flockwire::tools
