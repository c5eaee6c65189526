#pragma once

#include "protocols/native/datagrams.hpp"
#include "protocols/native/frames.hpp"

namespace flockwire::native {

/// Holds the peer's address, and changes it only once the peer has answered a challenge at the new one.
class PathValidator {
 public:
  explicit PathValidator(const Endpoint& peer) : peer_(peer) {}

  const Endpoint& peer() const { return peer_; }

  /// Writes a challenge for `from`, where `received_bytes` have just come from. True if the packet may be sent there.
  bool write_challenge(wire::ByteWriter& out, const Endpoint& from, std::size_t received_bytes, Time now) {
    if (!candidate_ || candidate_->address != from) candidate_ = Candidate{from, random_bytes<sizeof(Token)>(), 0, now};
    candidate_->credit_bytes += received_bytes;
    out.be(FrameType::path_challenge);
    out.bytes(candidate_->token);
    const std::size_t cost = out.size() + tag_bytes;
    if (now < candidate_->next_challenge || cost > candidate_->credit_bytes) return false;
    candidate_->credit_bytes -= cost;
    candidate_->next_challenge = now + challenge_interval;
    return true;
  }

  void read_challenge(wire::ByteReader& in) { unanswered_ = get_array<sizeof(Token)>(in); }
  bool pending() const { return unanswered_.has_value(); }

  void write_response(wire::ByteWriter& out) {
    if (!unanswered_) return;
    out.be(FrameType::path_response);
    out.bytes(*std::exchange(unanswered_, std::nullopt));
  }

  void read_response(wire::ByteReader& in) {
    const ByteView token = in.bytes(sizeof(Token));
    if (candidate_ && equal_in_constant_time(token, candidate_->token)) peer_ = std::exchange(candidate_, {})->address;
  }

 private:
  static constexpr Duration challenge_interval = std::chrono::milliseconds{100};

  /// An address that the peer seems to have moved to.
  struct Candidate {
    Endpoint address;
    Token token;
    /// The bytes received from there less those sent there, so that a forged source address amplifies nothing.
    std::size_t credit_bytes;
    Time next_challenge;
  };

  Endpoint peer_;
  std::optional<Candidate> candidate_;
  std::optional<Token> unanswered_;
};

}  // namespace flockwire::native
