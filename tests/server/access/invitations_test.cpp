#include "server/access/invitations.hpp"

#include "base/core/text.hpp"

#include <gmock/gmock.h>

namespace flockwire::server {
namespace {

using namespace std::chrono_literals;

/// Version 1 of the file, which every later release must read. The token is `abc`, whose hash is a published one.
constexpr std::string_view stored_invitations =
    "flockwire invitations 1\n"
    "Lead bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319 2000 browser 2001:db8::1 900 simulator "
    "192.0.2.7 1000\n";

TEST(Invitations, AreReadAndWrittenInVersion1) {
  Invitations invitations;
  ASSERT_TRUE(invitations.parse(stored_invitations));
  EXPECT_EQ(invitations.serialise(), stored_invitations);
  const Invitation* lead = invitations.find(hash_token("abc"));
  ASSERT_NE(lead, nullptr);
  EXPECT_EQ(lead, invitations.find("LEAD"));

  EXPECT_TRUE(invitations.expire(950s));
  EXPECT_FALSE(lead->admits(*Address::parse("2001:db8::1")));
  EXPECT_TRUE(lead->admits(Address::v4({192, 0, 2, 7})));
  EXPECT_TRUE(invitations.expire(2000s));
  EXPECT_THAT(invitations.all(), testing::IsEmpty());
}

TEST(Invitations, AreReadAsAnEditorMayHaveSavedThem) {
  Invitations invitations;
  ASSERT_TRUE(
      invitations.parse(normalise_text("\xef\xbb\xbf\r\nFLOCKWIRE  Invitations 1\r\n# ours\r\n\r\n  "
                                       "Lead\tBDDD813C634239723171EF3FEE98579B94964E3BB1CB3E427262C8C068D52319"
                                       "\xc2\xa0"
                                       "2000 Browser 2001:DB8::1 900 SIMULATOR 192.0.2.7 1000 ")));
  EXPECT_EQ(invitations.serialise(), stored_invitations);
}

TEST(Invitations, NameTheLineAndCauseOfAMistake) {
  const std::string start = "flockwire invitations 1\nLEAD " + std::string(64, 'a');
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"flockwire invitations 2", "1: this version reads only"},
           {start + "a 5", "2: the hash must"},
           {start + " soon", "2: 'soon' is not a Unix time"},
           {start + " 5 phone 192.0.2.1 5", "2: expected 'browser' or 'simulator'"}}) {
    const auto parsed = Invitations().parse(text);
    ASSERT_FALSE(parsed);
    EXPECT_THAT(parsed.error().message, testing::StartsWith(cause));
  }
}

TEST(Invitations, ANewLinkVoidsTheOldOneAndItsAdmissions) {
  Invitations invitations;
  ASSERT_TRUE(invitations.parse(stored_invitations));
  const auto token = invitations.add("LEAD", 3000s);
  EXPECT_EQ(invitations.find(hash_token("abc")), nullptr);
  EXPECT_FALSE(invitations.find(hash_token(*token))->admits(Address::v4({192, 0, 2, 7})));
}

}  // namespace
}  // namespace flockwire::server
