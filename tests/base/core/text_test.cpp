#include "base/core/text.hpp"
#include "base/core/files.hpp"
#include "base/core/token_bucket.hpp"
#include "support/files.hpp"

#include <gmock/gmock.h>

namespace flockwire {
namespace {

TEST(Text, PrintableKeepsLettersAndDefusesTheRest) {
  EXPECT_EQ(printable("Grüße ✈ 🛩"), "Grüße ✈ 🛩");
  EXPECT_EQ(printable("a\x1b[2J\nb"), "a\\x1b[2J\\x0ab");
  EXPECT_EQ(printable("\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xc3"), "\\xc2\\x9b|\\xc0\\xaf|\\xed\\xa0\\x80|\\xc3");
}

TEST(Text, PrintableEscapesExactlyTheListedRanges) {
  for (const char* kept : {"\xc2\xa0", "\xe2\x80\xa7", "\xe2\x80\xaf", "\xe2\x81\xa5", "\xe2\x81\xaa", "\xef\xbf\xbd",
                           "\xf4\x8f\xbf\xbf"}) {
    EXPECT_EQ(printable(kept), kept);
  }
  for (const std::string_view escaped :
       {"\xc2\x80", "\xc2\x9f", "\xe2\x80\xa8", "\xe2\x80\xae", "\xe2\x81\xa6", "\xe2\x81\xa9", "\xef\xbf\xbe",
        "\xef\xbf\xbf", "\xf4\x90\x80\x80", "\xe0\x9f\xbf", "\xf0\x9f\x9b"}) {
    EXPECT_EQ(printable(escaped).size(), 4 * escaped.size()) << printable(escaped);
  }
}

TEST(Text, DamagedUtf16KeepsWhatIsWhole) {
  using namespace std::string_view_literals;
  EXPECT_EQ(normalise_text("\xff\xfe\x3d\xd8\xe9\xde\x3d\xd8z\0\xe9\xdez\0z"sv), "🛩\xef\xbf\xbdz\xef\xbf\xbdz");
  EXPECT_EQ(normalise_text("\xfe\xff\xd8\x3d"), "\xef\xbf\xbd");
  EXPECT_EQ(normalise_text("\xff\xfe"), "");
}

TEST(Text, FilesReadAlikeHoweverTheyWereSaved) {
  using namespace std::string_view_literals;
  const test::TempDir folder;
  for (const auto saved : {"é\nb\n"sv, "\xef\xbb\xbfé\r\nb\r\n"sv, "é\rb\r"sv, "\xff\xfe\xe9\0\r\0\n\0b\0\n\0"sv,
                           "\xfe\xff\0\xe9\0\n\0b\0\n"sv}) {
    EXPECT_EQ(*read_text_file(folder.write("a", saved), 100), "é\nb\n");
  }
  EXPECT_THAT(read_text_file(folder.path("a"), 3).error().message, testing::HasSubstr("limit of 3 bytes"));
  EXPECT_THAT(read_text_file(folder.path("absent"), 3).error().message, testing::HasSubstr("No such file"));
}

TEST(Text, NumbersAreWholeAndFinite) {
  EXPECT_EQ(parse_number<int>("+12"), 12);
  EXPECT_EQ(parse_number<double>("-1.5e2"), -150);
  for (const char* text : {"", "1x", "nan", "inf", "+-1", "++1", "1,5", " 1", "0x10", "1e", "1e999", "1.2.3", "."})
    EXPECT_FALSE(parse_number<double>(text)) << text;
  EXPECT_FALSE(parse_number<std::uint8_t>("256"));
}

TEST(Text, HexAndSpelling) {
  EXPECT_EQ(to_hex(*from_hex("00 Ff\t7a")), "00ff7a");
  EXPECT_THAT(from_hex("0g").error().message, testing::HasSubstr("position 2"));
  EXPECT_FALSE(from_hex("abc"));
  const std::array<std::string_view, 3> keys{"port", "bind", "name"};
  EXPECT_EQ(nearest_word("Prot", keys), "port");
}

TEST(TokenBucket, AllowsABurstAndThenTheRate) {
  TokenBucket bucket(10, 5);
  int allowed = 0;
  for (int ms = 0; ms <= 2050; ++ms) allowed += bucket.take(Time{std::chrono::milliseconds{ms}}) ? 1 : 0;
  EXPECT_EQ(allowed, 25);
}

}  // namespace
}  // namespace flockwire
