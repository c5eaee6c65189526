#include "protocols/native/noise.hpp"
#include "base/core/text.hpp"

#include <gtest/gtest.h>

namespace flockwire::native {
namespace {

// Noise_XXpsk3_25519_ChaChaPoly_SHA256, from vectors/cacophony.txt of the Cacophony library (public domain):
// https://github.com/haskell-cryptography/cacophony
struct PublishedVector {
  static KeyPair pair(std::string_view hex) { return KeyPair::from_secret(*parse_key(hex)); }

  Bytes prologue = *from_hex("4a6f686e2047616c74");
  Key secret = *parse_key("54686973206973206d7920417573747269616e20706572737065637469766521");
  Noise initiator{Noise::Role::initiator, prologue,
                  pair("e61ef9919cde45dd5f82166404bd08e38bceb5dfdfded0a34c8df7ed542214d1"),
                  pair("893e28b9dc6ca8d611ab664754b8ceb7bac5117349a4439a6b0569da977c464a"), secret};
  Noise responder{Noise::Role::responder, prologue,
                  pair("4a3acbfdb163dec651dfa3194dece676d437029c62a408b4c5ea9114246e4893"),
                  pair("bbdb4cdbd309f1a1f2e1456967fe288cadd6f712d65dc7b7793d5e63da6b375b"), secret};
  std::array<std::pair<std::string, std::string>, 6> messages{{
      {"4c756477696720766f6e204d69736573",
       "ca35def5ae56cec33dc2036731ab14896bc4c75dbb07a61f879f8e3afa4c7944c9f5ff0e8079630cb7e270c20bbf480821b77a384a645c7"
       "1"
       "a2fd9b3db1c16a5f"},
      {"4d757272617920526f746862617264",
       "95ebc60d2b1fa672c1f46a8aa265ef51bfe38e7ccb39ec5be34069f144808843b123def17f71e6ae8e57e0e1dec5949c5f7415c6f335173"
       "9"
       "8747d821a06dc23ad430aa1fd7381d46195c378a819fd574425462cbb2d4ca339e738a0b7001dc91423fbf55a99af0c6f1df21012ceb2"
       "f"},
      {"462e20412e20486179656b",
       "52187316111b118d4c060364f7b975dc0809b2590779aff2d63113c564f11744493384db7bf32d5ae6686df6ab06d508d2e07caaf1d6afc"
       "0"
       "10b978735fc78900e71ae1d314130d042e729a"},
      {"4361726c204d656e676572", "eaedc672d4c21e0e2955758756fb98f194c4e90d5deb5b6cf30b27"},
      {"4a65616e2d426170746973746520536179", "522d543c5fe799d09a3d9da7ff54d0dc03c8af1dc7751d2ff708339d2290943e98"},
      {"457567656e2042f6686d20766f6e2042617765726b",
       "7d4e2c3873eef6a213b04e72f9df60a91666072d3544c5d96c34a09e2329b5030bee796741"},
  }};

  Noise& sender(std::size_t message) { return message % 2 == 0 ? initiator : responder; }
};

TEST(Noise, MatchesThePublishedVector) {
  PublishedVector v;
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(to_hex(v.sender(i).write(*from_hex(v.messages[i].first)).value()), v.messages[i].second);
    EXPECT_EQ(to_hex(v.sender(i + 1).read(*from_hex(v.messages[i].second)).value()), v.messages[i].first);
  }
  EXPECT_EQ(to_hex(v.initiator.handshake_hash()), "a477edf6a131bbdb54707f6ea30eab6cd935d9b560f0e5fd1f053a95a99669fb");
  EXPECT_EQ(v.responder.handshake_hash(), v.initiator.handshake_hash());
  for (std::size_t i = 3; i < 6; ++i) {
    const std::uint64_t nonce = (i - 3) / 2;
    Bytes text = *from_hex(v.messages[i].first + std::string(2 * tag_bytes, '0'));
    v.sender(i).split().sending.seal(nonce, {}, text);
    EXPECT_EQ(to_hex(text), v.messages[i].second);
    Bytes opened(text.size());
    EXPECT_EQ(to_hex(v.sender(i + 1).split().receiving.open(nonce, {}, text, opened).value()), v.messages[i].first);
  }
}

TEST(Noise, RefusesDamagedMessagesAndStillTakesTheRealOne) {
  PublishedVector v;
  for (std::size_t i = 0; i < 3; ++i) {
    const Bytes real = v.sender(i).write({}).value();
    for (std::size_t byte = 0; byte < real.size(); byte += 3) {
      Bytes damaged = real;
      damaged[byte] ^= 1;
      EXPECT_FALSE(v.sender(i + 1).read(damaged)) << i << " " << byte;
      EXPECT_FALSE(v.sender(i + 1).read(ByteView(real).first(byte)));
    }
    EXPECT_TRUE(v.sender(i + 1).read(real));
  }
}

TEST(Noise, RefusesAKeyThatForcesTheSharedSecret) {
  PublishedVector v;
  Noise weak(Noise::Role::initiator, v.prologue, KeyPair::generate(), KeyPair{}, v.secret);
  ASSERT_TRUE(v.responder.read(weak.write({}).value()));
  EXPECT_FALSE(v.responder.write({}));
}

}  // namespace
}  // namespace flockwire::native
