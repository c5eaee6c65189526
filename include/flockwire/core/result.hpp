#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace flockwire {

/// The kind of a failure, for a program to act on. The numbers never change, and later releases may add more.
enum class ErrorCode : std::uint8_t {
  /// Only the message says what went wrong.
  other = 0,

  // Why a call failed.
  invalid_argument = 1,
  too_large = 2,
  not_found = 3,
  not_permitted = 4,
  limit_reached = 5,
  queue_full = 6,
  not_connected = 7,
  unsupported = 8,

  // Why a connection was never made.
  no_answer = 32,
  wrong_version = 33,
  server_full = 34,
  wrong_secret = 35,
  untrusted_server = 36,
  wrong_template = 37,
  refused = 38,

  // Why a connection ended.
  client_left = 64,
  kicked = 65,
  server_stopped = 66,
  server_restarted = 67,
  timed_out = 68,
  replaced = 69,
  path_too_narrow = 70,
  protocol_violation = 71,
};

/// A failure to show to a person. The message names the cause.
struct Error {
  std::string message;
  ErrorCode code = ErrorCode::other;
};

/// A value, or the reason there is none. Packet decoders use an enum for `E`, so that a bad packet costs no allocation.
template <class T = void, class E = Error>
class [[nodiscard]] Result {
 public:
  // NOLINTBEGIN(google-explicit-constructor): `return value;` and `return error;` are the point of this type.
  Result(const T& value) : state_(std::in_place_index<0>, value) {}
  Result(T&& value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(E error) : state_(std::in_place_index<1>, std::move(error)) {}
  // NOLINTEND(google-explicit-constructor)

  bool ok() const { return state_.index() == 0; }
  explicit operator bool() const { return ok(); }

  /// Reading the side that is absent throws std::bad_variant_access.
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  const E& error() const { return std::get<1>(state_); }

 private:
  std::variant<T, E> state_;
};

template <class E>
class [[nodiscard]] Result<void, E> {
 public:
  Result() = default;
  Result(E error) : error_(std::move(error)) {}  // NOLINT(google-explicit-constructor)

  bool ok() const { return !error_; }
  explicit operator bool() const { return ok(); }
  const E& error() const { return error_.value(); }

 private:
  std::optional<E> error_;
};

}  // namespace flockwire
