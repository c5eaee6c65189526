#include <flockwire/schema/diff.hpp>

#include "support/files.hpp"

namespace flockwire::schema {
namespace {

/// The verdict and differences after one replacement in a base template, and the verdict the other way round.
std::string after_change(const std::string& from, const std::string& to) {
  const std::string base =
      "version 2.0 { A Low 1 Trusted Unencoded { P Single { X U8 } { Y Ranged 0 9 } } { Q Multiple 2 } }"
      " { B Low 2 NotTrusted Unencoded }";
  const Template changed = *Template::parse(std::string(base).replace(base.find(from), from.size(), to));
  const Comparison comparison = diff(changed, *Template::parse(base));
  std::string text(to_string(comparison.verdict));
  text.append("/").append(to_string(diff(*Template::parse(base), changed).verdict));
  for (const Difference& difference : comparison.differences) text += "; " + to_string(difference);
  return text;
}

TEST(Diff, KnowsWhatIsCompatible) {
  EXPECT_EQ(after_change("Low 1", "// why\nLow 0x1"), "same/same");
  EXPECT_EQ(after_change("2.0", "2.0 { C High 1 Trusted Unencoded }"), "newer/older; C: message added as High 1");
  EXPECT_EQ(after_change("Multiple 2 }", "Multiple 2 } { R Variable }"), "newer/older; A.R: block added at the end");
  EXPECT_EQ(after_change("{ Q Multiple 2 }", ""), "older/newer; A.Q: block missing at the end");
  EXPECT_EQ(after_change("Unencoded", "Unencoded Deprecated"), "newer/older; A: is Deprecated, was NotDeprecated");
  EXPECT_EQ(after_change("B Low 2", "C Low 3"), "mixed/mixed; C: message added as Low 3; B: message missing");
}

TEST(Diff, NamesWhatIsIncompatible) {
  const std::vector<std::array<std::string, 3>> cases{
      {"Low 1", "High 1", "A: is High 1, was Low 1"},
      {"Trusted", "NotTrusted", "A: is NotTrusted, was Trusted"},
      {"Unencoded", "Zerocoded", "A: is Zerocoded, was Unencoded"},
      {"B Low 2", "C Low 2", "C: message added as Low 2, which was B; B: message missing"},
      {"Multiple 2", "Multiple 3", "A.Q: is Multiple 3, was Multiple 2"},
      {"{ Q", "{ R", "A.R: block added where Q was; A.Q: block missing"},
      {"{ Q", "{ R Single } { Q", "A.R: block added where Q was"},
      {"X U8", "X U16", "A.P.X: is U16, was U8"},
      {"0 9", "0 10", "A.P.Y: is Ranged 0 10, was Ranged 0 9"},
      {"0 9 }", "0 9 } { Z U8 }", "A.P.Z: variable added"},
      {"X U8", "W U8", "A.P.W: variable added; A.P.X: variable missing"},
      {"X U8 } { Y Ranged 0 9", "Y Ranged 0 9 } { X U8", "A.P.Y: variable moved; A.P.X: variable moved"},
  };
  for (const auto& [from, to, named] : cases) EXPECT_EQ(after_change(from, to), "incompatible/incompatible; " + named);
}

TEST(Diff, AgreesWithLindensChecker) {
  SKIP_WITHOUT_SHARED();
  const auto load = [](const std::string& name) {
    return *Template::load(test::shared_path("lludp/templates/" + name + ".msg"));
  };
  const Template viewer = load("viewer-2025");
  const Comparison libre = diff(load("libremetaverse-2025"), viewer);
  EXPECT_EQ(libre.verdict, Verdict::newer);
  ASSERT_EQ(libre.differences.size(), 1U);
  EXPECT_EQ(libre.differences[0].path, "MapBlockReply.Size");
  const Comparison master = diff(load("master-2017"), viewer);
  EXPECT_EQ(master.verdict, Verdict::older);
  EXPECT_EQ(master.differences.size(), 5U + 6U);
  EXPECT_EQ(diff(load("viewer-2007-v1.053"), viewer).verdict, Verdict::incompatible);
  EXPECT_EQ(diff(viewer, viewer).verdict, Verdict::same);
}

}  // namespace
}  // namespace flockwire::schema
