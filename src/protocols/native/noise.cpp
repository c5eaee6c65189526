#include "protocols/native/noise.hpp"

#include <flockwire/wire/bytes.hpp>

namespace flockwire::native {
namespace {

std::array<Key, 3> hkdf(const Key& chaining_key, ByteView input) {
  const Key key = hmac_sha256(chaining_key, {input});
  std::array<Key, 3> outputs{};
  ByteView previous;
  std::array<std::uint8_t, 1> counter{};
  for (Key& output : outputs) {
    ++counter[0];
    output = hmac_sha256(key, {previous, counter});
    previous = output;
  }
  return outputs;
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

std::span<const Noise::Token> Noise::next_tokens() {
  static constexpr std::array first{Token::e};
  static constexpr std::array second{Token::e, Token::ee, Token::s, Token::es};
  static constexpr std::array third{Token::s, Token::se, Token::psk};
  static constexpr std::array<std::span<const Token>, 3> pattern{first, second, third};
  return pattern.at(messages_++);
}

std::optional<Bytes> Noise::write(ByteView payload) {
  Bytes message;
  for (const Token token : next_tokens()) {
    if (token == Token::e) {
      message.assign(ephemeral_.public_key.begin(), ephemeral_.public_key.end());
      mix_hash(ephemeral_.public_key);
      mix_key(ephemeral_.public_key);
    } else if (token == Token::s) {
      encrypt_and_hash(static_.public_key, message);
    } else if (!mix_secret(token)) {
      return std::nullopt;
    }
  }
  encrypt_and_hash(payload, message);
  return message;
}

std::optional<Bytes> Noise::read(ByteView message) {
  Noise trial = *this;
  auto payload = trial.read_tokens(message);
  if (payload) *this = trial;
  return payload;
}

std::optional<Bytes> Noise::read_tokens(ByteView message) {
  wire::ByteReader in(message);
  for (const Token token : next_tokens()) {
    if (token == Token::e) {
      const ByteView key = in.bytes(sizeof(Key));
      if (!in.ok()) return std::nullopt;
      std::copy(key.begin(), key.end(), remote_ephemeral_.begin());
      mix_hash(remote_ephemeral_);
      mix_key(remote_ephemeral_);
    } else if (token == Token::s) {
      const auto key = decrypt_and_hash(in.bytes(sizeof(Key) + tag_bytes));
      if (!key) return std::nullopt;
      std::copy(key->begin(), key->end(), remote_static_.begin());
    } else if (!mix_secret(token)) {
      return std::nullopt;
    }
  }
  return decrypt_and_hash(in.rest());
}

bool Noise::mix_secret(Token token) {
  if (token == Token::psk) {
    const auto outputs = hkdf(chaining_key_, shared_secret_);
    chaining_key_ = outputs[0];
    mix_hash(outputs[1]);
    cipher_ = Cipher(outputs[2]);
    nonce_ = 0;
    return true;
  }
  // A token's first letter is the initiator's key, its second the responder's.
  const bool initiator = role_ == Role::initiator;
  const bool own_static = token == (initiator ? Token::se : Token::es);
  const bool their_static = token == (initiator ? Token::es : Token::se);
  const auto shared =
      diffie_hellman((own_static ? static_ : ephemeral_).secret, their_static ? remote_static_ : remote_ephemeral_);
  if (shared) mix_key(*shared);
  return shared.has_value();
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
