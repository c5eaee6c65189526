#pragma once

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

#include <functional>
#include <memory>
#include <string_view>

namespace flockwire::bench {

/// One end of one loopback connection, in any of the libraries. Ours has its defaults, and each rival the settings that
/// suit these measurements best.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual std::uint16_t port() const = 0;
  virtual void connect(std::uint16_t server_port) = 0;
  /// Reliable and ordered. The first byte must be 134.
  virtual void send(ByteView message) = 0;
  /// An unreliable message with the present time both as its timestamp and as its content.
  virtual void send_timestamp() {}
  /// Sends what is queued without delay.
  virtual void flush() = 0;
  /// Handles what has arrived; if nothing has, waits up to `wait` for it.
  virtual void poll(Duration wait) = 0;

  bool connected = false;
  std::function<void(ByteView message)> on_message;
  /// Both ends share one clock, so the error is the shifted timestamp less the content.
  std::function<void(Duration error)> on_timestamp;
};

struct Library {
  std::string_view name;
  std::unique_ptr<Transport> (*open)();
  bool has_timestamps = false;
};

std::unique_ptr<Transport> open_flockwire();
/// With UdpOptions::segmentation_offload.
std::unique_ptr<Transport> open_offloading_flockwire();
std::unique_ptr<Transport> open_enet();
std::unique_ptr<Transport> open_stock_raknet();

void measure_throughput(std::span<const Library> libraries, Duration span);
void measure_latency(std::span<const Library> libraries, Duration span);
void measure_timestamps(std::span<const Library> libraries, Duration span);

}  // namespace flockwire::bench
