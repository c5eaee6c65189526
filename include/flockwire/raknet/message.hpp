#pragma once

// How an application declares a RakNet message, and how it asks for one to be sent.

#include <flockwire/core/time.hpp>
#include <flockwire/raknet/ids.hpp>
#include <flockwire/raknet/packed.hpp>

#include <optional>

namespace flockwire::raknet {

enum class Reliability : std::uint8_t {
  unreliable,
  /// Dropped if a newer one on its channel has been delivered.
  unreliable_sequenced,
  /// Once, in any order.
  reliable,
  /// Once, in order within its channel.
  reliable_ordered,
  /// Resent, but still dropped if a newer one has been delivered.
  reliable_sequenced,
};

/// When the link is the limit, each gets twice the bytes of the next. Messages on one channel never overtake.
enum class Priority : std::uint8_t { immediate, high, medium, low };

inline constexpr std::uint8_t channel_count = 32;

struct SendOptions {
  Reliability reliability = Reliability::reliable_ordered;
  /// Only ordered and sequenced messages have one.
  std::uint8_t channel = 0;
  Priority priority = Priority::high;
  /// Asks for exactly one Receipt with this tag. Not for sequenced messages, which may arrive and still be dropped.
  std::optional<std::uint32_t> receipt;
};

/// A message as bits, starting with its type id.
struct RawMessage {
  BitView data;
  /// Travels as RakNet's ID_TIMESTAMP prefix, and is always in the clock of whoever holds it.
  std::optional<Time> timestamp;
};

/// A message that has arrived. Its bytes live for the handler's call.
struct Envelope {
  ConnectionId from = no_connection;
  /// The sender, as the connection knows it: trust this, not a field of the message.
  PlayerId player = server_player;
  Reliability reliability = Reliability::unreliable;
  std::uint8_t channel = 0;
  RawMessage message;
};

/// A message with an instant, which each machine sees in its own clock.
template <class T>
struct Timed {
  Time time{};
  T message{};
};
template <class T>
Timed(Time, T) -> Timed<T>;

/// A struct with `static constexpr UserId id`. It travels as a bitstream if it has describe(), else as its own bytes.
template <class T>
concept Message = std::same_as<std::remove_cv_t<decltype(T::id)>, UserId> && std::default_initializable<T>;

/// The type id, then the content.
template <Message T>
void encode(BitStreamWriter& out, const T& message) {
  out(T::id.value);
  if constexpr (Described<T>) {
    out(message);
  } else {
    out.bytes({reinterpret_cast<const std::uint8_t*>(&message), detail::packed_size<T>()});
  }
}

/// Nothing if the id differs, a value is out of range, or the length is wrong.
template <Message T>
std::optional<T> decode(const RawMessage& raw) {
  BitStreamReader in(raw.data, raw.timestamp);
  std::uint8_t id = 0;
  in(id);
  if (id != T::id.value) return std::nullopt;
  std::optional<T> message = T{};
  if constexpr (Described<T>) {
    in(*message);
  } else {
    in.bytes({reinterpret_cast<std::uint8_t*>(&*message), detail::packed_size<T>()});
  }
  // Senders may round a bitstream up to whole bytes.
  if (!in.ok() || in.remaining_bits() >= (Described<T> ? 8 : 1)) message.reset();
  return message;
}

}  // namespace flockwire::raknet
