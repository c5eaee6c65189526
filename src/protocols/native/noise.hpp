#pragma once

#include "protocols/native/crypto.hpp"

namespace flockwire::native {

/// One side of Noise_XXpsk3_25519_ChaChaPoly_SHA256 (the Noise Protocol Framework, revision 34):
///
///     -> e
///     <- e, ee, s, es
///     -> s, se, psk
///
/// `es` in the second message and `se` in the third are the same step: an exchange between the writer's static key and
/// the reader's ephemeral one. The sides call write() and read() in turn, the initiator writing first.
class Noise {
 public:
  enum class Role : std::uint8_t { initiator, responder };

  Noise(Role role, ByteView prologue, const KeyPair& own, const KeyPair& ephemeral, const Key& shared_secret);
  Noise(const Noise&) = default;
  Noise& operator=(const Noise&) = default;
  ~Noise();

  /// Nothing if the peer's key is unusable.
  std::optional<Bytes> write(ByteView payload);
  /// The payload. A message that is not authentic changes nothing, so a forgery cannot spoil the handshake.
  std::optional<Bytes> read(ByteView message);

  /// Known once the peer's `s` has been read.
  const Key& remote_key() const { return remote_static_; }
  const Key& handshake_hash() const { return hash_; }
  /// After the third message.
  SessionKeys split() const;

 private:
  std::optional<Bytes> read_message(ByteView message);
  void mix_ephemeral(const Key& public_key);
  /// False if `theirs` is unusable.
  bool mix_exchange(const KeyPair& own, const Key& theirs);
  void mix_shared_secret();
  void mix_hash(ByteView data);
  void mix_key(const Key& input);
  void encrypt_and_hash(ByteView text, Bytes& message);
  std::optional<Bytes> decrypt_and_hash(ByteView sealed);

  Role role_;
  KeyPair static_;
  KeyPair ephemeral_;
  Key shared_secret_;
  Key remote_static_{};
  Key remote_ephemeral_{};
  Key hash_;
  Key chaining_key_;
  Cipher cipher_;
  std::uint64_t nonce_ = 0;
  unsigned messages_ = 0;
};

}  // namespace flockwire::native
