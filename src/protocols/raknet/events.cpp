// The sentences that describe RakNet's errors and reasons for disconnecting.

#include <flockwire/raknet/events.hpp>

namespace flockwire::raknet {

std::string_view to_string(DisconnectReason reason) {
  switch (reason) {
    case DisconnectReason::closed_locally:
      return "closed by this end";
    case DisconnectReason::closed_by_peer:
      return "closed by the other end";
    case DisconnectReason::timed_out:
      return "timed out";
    case DisconnectReason::overloaded:
      return "a limit on buffered messages was exceeded";
    case DisconnectReason::protocol_violation:
      return "the other end broke the protocol";
    case DisconnectReason::no_answer:
      return "the server does not answer";
    case DisconnectReason::wrong_password:
      return "wrong password";
    case DisconnectReason::server_full:
      return "the server is full";
    case DisconnectReason::incompatible_version:
      return "the server has another protocol version";
    case DisconnectReason::already_connected:
      return "already connected";
    case DisconnectReason::banned:
      return "banned by the server";
    case DisconnectReason::refused:
      return "refused by the server";
    case DisconnectReason::encryption_required:
      return "the server requires RakNet's encryption";
  }
  return "unknown";
}

std::string_view to_string(SendError error) {
  switch (error) {
    case SendError::not_connected:
      return "not connected";
    case SendError::reserved_id:
      return "a message must start with an id from 134 to 255";
    case SendError::unencodable:
      return "a value does not fit its form, or a message that holds a Time is not Timed";
    case SendError::bad_options:
      return "the channel is above 31 or not below sent_channels, or a sequenced message asks for a receipt";
    case SendError::too_large:
      return "the message is larger than max_message_bytes, or needs more than max_sent_fragments";
    case SendError::queue_full:
      return "the send queue is full";
  }
  return "unknown";
}

std::string_view to_string(Rejection rejection) {
  switch (rejection) {
    case Rejection::no_handler:
      return "no handler for its id";
    case Rejection::malformed:
      return "wrong length, or a value out of range";
    case Rejection::no_timestamp:
      return "no usable timestamp";
  }
  return "unknown";
}

}  // namespace flockwire::raknet
