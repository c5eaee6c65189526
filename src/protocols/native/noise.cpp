#include "protocols/native/noise.hpp"

#include "protocols/native/codes.hpp"

#include <algorithm>

namespace flockwire::native {
namespace {

std::array<Key, 3> hkdf(const Key& chaining_key, ByteView input) {
  const Key key = hmac_sha256(chaining_key, {input});
  const Key first = hmac_sha256(key, {bytes_of("\x01")});
  const Key second = hmac_sha256(key, {first, bytes_of("\x02")});
  return {first, second, hmac_sha256(key, {second, bytes_of("\x03")})};
}

}  // namespace

Noise::Noise(Role role, ByteView prologue, const KeyPair& own, const KeyPair& ephemeral, const Key& shared_secret)
    : role_(role),
      static_(own),
      ephemeral_(ephemeral),
      shared_secret_(shared_secret),
      hash_(sha256({bytes_of("Noise_XXpsk3_25519_ChaChaPoly_SHA256")})),
      chaining_key_(hash_) {
  mix_hash(prologue);
}

Noise::~Noise() {
  for (Key* secret : {&static_.secret, &ephemeral_.secret, &shared_secret_, &chaining_key_}) wipe(*secret);
}

std::optional<Bytes> Noise::write(ByteView payload) {
  const unsigned number = ++messages_;
  Bytes message;
  if (number <= 2) {
    message.assign(ephemeral_.public_key.begin(), ephemeral_.public_key.end());
    mix_ephemeral(ephemeral_.public_key);
  }
  if (number == 2 && !mix_exchange(ephemeral_, remote_ephemeral_)) return std::nullopt;
  if (number >= 2) {
    encrypt_and_hash(static_.public_key, message);
    if (!mix_exchange(static_, remote_ephemeral_)) return std::nullopt;
  }
  if (number == 3) mix_shared_secret();
  encrypt_and_hash(payload, message);
  return message;
}

std::optional<Bytes> Noise::read(ByteView message) {
  Noise trial = *this;
  auto payload = trial.read_message(message);
  if (payload) *this = trial;
  return payload;
}

std::optional<Bytes> Noise::read_message(ByteView message) {
  const unsigned number = ++messages_;
  wire::ByteReader in(message);
  if (number <= 2) mix_ephemeral(remote_ephemeral_ = get_array<sizeof(Key)>(in));
  if (number == 2 && !mix_exchange(ephemeral_, remote_ephemeral_)) return std::nullopt;
  if (number >= 2) {
    const auto key = decrypt_and_hash(in.bytes(sizeof(Key) + tag_bytes));
    if (!key) return std::nullopt;
    std::copy(key->begin(), key->end(), remote_static_.begin());
    if (!mix_exchange(ephemeral_, remote_static_)) return std::nullopt;
  }
  if (number == 3) mix_shared_secret();
  // A message that was too short leaves nothing here, and so fails for want of a tag.
  return decrypt_and_hash(in.rest());
}

void Noise::mix_ephemeral(const Key& public_key) {
  mix_hash(public_key);
  mix_key(public_key);
}

bool Noise::mix_exchange(const KeyPair& own, const Key& theirs) {
  const auto shared = diffie_hellman(own.secret, theirs);
  if (shared) mix_key(*shared);
  return shared.has_value();
}

void Noise::mix_shared_secret() {
  const auto outputs = hkdf(chaining_key_, shared_secret_);
  chaining_key_ = outputs[0];
  mix_hash(outputs[1]);
  cipher_ = Cipher(outputs[2]);
  nonce_ = 0;
}

void Noise::mix_hash(ByteView data) {
  hash_ = sha256({hash_, data});
}

void Noise::mix_key(const Key& input) {
  const auto outputs = hkdf(chaining_key_, input);
  chaining_key_ = outputs[0];
  cipher_ = Cipher(outputs[1]);
  nonce_ = 0;
}

// In a pattern with a psk, the very first token sets a key, so nothing is ever sent in the clear here.
void Noise::encrypt_and_hash(ByteView text, Bytes& message) {
  const std::size_t start = message.size();
  message.insert(message.end(), text.begin(), text.end());
  message.resize(message.size() + tag_bytes);
  const ByteSpan sealed = ByteSpan(message).subspan(start);
  cipher_.seal(nonce_++, hash_, sealed);
  mix_hash(sealed);
}

std::optional<Bytes> Noise::decrypt_and_hash(ByteView sealed) {
  Bytes text(sealed.size());
  if (!cipher_.open(nonce_++, hash_, sealed, text)) return std::nullopt;
  mix_hash(sealed);
  text.resize(sealed.size() - tag_bytes);
  return text;
}

SessionKeys Noise::split() const {
  const auto outputs = hkdf(chaining_key_, {});
  const std::size_t own = role_ == Role::initiator ? 0 : 1;
  return {.sending = Cipher(outputs[own]), .receiving = Cipher(outputs[1 - own])};
}

}  // namespace flockwire::native
