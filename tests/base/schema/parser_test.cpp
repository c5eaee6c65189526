#include <flockwire/schema/template.hpp>

#include "support/files.hpp"

#include <gmock/gmock.h>

namespace flockwire::schema {
namespace {

using testing::HasSubstr;

std::string parse_error(const std::string& text) {
  const Result<Template> parsed = Template::parse(text, "t.msg");
  return parsed ? "parsed" : parsed.error().message;
}

std::string with_variable(const std::string& variable) {
  return "version 2.0 { M Low 1 Trusted Unencoded { B Single { " + variable + " } } }";
}

TEST(Parser, DescribesEveryPart) {
  const auto game = Template::load(test::data_path("schema/game.msg"));
  ASSERT_TRUE(game) << game.error().message;
  const Message& everything = *game->find("Everything");
  EXPECT_EQ(everything.frequency, Frequency::low);
  EXPECT_EQ(everything.number, 7U);
  EXPECT_EQ(everything.wire_id, 0xffff0007U);
  EXPECT_EQ(everything.trust, Trust::not_trusted);
  EXPECT_EQ(everything.encoding, Encoding::zerocoded);
  EXPECT_EQ(everything.find("Shapes")->kind, BlockKind::multiple);
  EXPECT_EQ(everything.find("Shapes")->count, 2U);
  EXPECT_EQ(everything.find("Names")->kind, BlockKind::variable);
  EXPECT_EQ(everything.find("Names")->find("Long")->max_length(), 65535U);
  EXPECT_EQ(everything.find("Names")->find("Huge")->max_length(), 0xffffffffU);
  EXPECT_EQ(everything.find("Shapes")->find("Rotation")->size, 12U);
  EXPECT_EQ(game->find("Inventory")->trust, Trust::trusted);
  EXPECT_EQ(game->find("Goodbye")->deprecation, Deprecation::udp_deprecated);

  const Block& state = game->find("Player")->blocks[0];
  EXPECT_EQ(state.find("Health")->bits, 7);
  EXPECT_EQ(state.find("Heading")->quantiser.max_code, 720U);
  EXPECT_EQ(state.find("Position")->quantiser.max_code, 20000U);
  EXPECT_EQ(state.find("Position")->size, 6U);
}

TEST(Parser, FindsMessagesByNameNumberAndWireId) {
  const Template game = *Template::load(test::data_path("schema/game.msg"));
  for (const Message& message : game.messages()) {
    EXPECT_EQ(game.find(message.name), &message);
    EXPECT_EQ(game.find(message.frequency, message.number), &message);
    EXPECT_EQ(game.find_wire_id(message.wire_id), &message);
  }
  EXPECT_EQ(game.find("player"), nullptr);
  EXPECT_EQ(game.find(Frequency::medium, 20), nullptr);
  for (const std::uint32_t id : {0U, 7U, 0xffU, 0x114U, 0xff00U, 0x1ff09U, 0xffff0000U, 0xffffffffU})
    EXPECT_EQ(game.find_wire_id(id), nullptr) << id;
  EXPECT_EQ(Template().find_wire_id(1), nullptr);
}

TEST(Parser, PointsAtTheMistake) {
  EXPECT_EQ(parse_error("version 2.0\n{\n\tChat Low 1 Trusted zerocoded // oops\n}"),
            "t.msg:3:21: expected an encoding (Unencoded or Zerocoded), found 'zerocoded'; did you mean Zerocoded?\n"
            "   Chat Low 1 Trusted zerocoded // oops\n"
            "                      ^");
}

TEST(Parser, NamesWhatWasExpected) {
  const std::string v = "version 2.0\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "1:1: expected 'version 2.0', found the end of the file"},
      {"version 3.0", "2.0 or 1.053"},
      {v + "stray", "expected '{' to open a message, found 'stray'"},
      {v + "{ 9Lives", "a message name"},
      {v + "{ " + std::string(129, 'n'), "at most 128 characters"},
      {v + "{ M Low Trusted Unencoded }", "a Low message number from 1 to 65279"},
      {v + "{ M High 255 Trusted Unencoded }", "from 1 to 254"},
      {v + "{ M Medium 0 Trusted Unencoded }", "from 1 to 254"},
      {v + "{ M Low 0xFF00 Trusted Unencoded }", "from 1 to 65279"},
      {v + "{ M Fixed 5 Trusted Unencoded }", "from 0xFFFFFF00"},
      {v + "{ M Low 1 Untrusted", "(NotTrusted or Trusted), found 'Untrusted'\n"},
      {v + "{ M Low 010 Trusted Unencoded }", "octal"},
      {v + "{ M Low 1 Trusted Unencoded Old }", "a status"},
      {v + "{ M Low 1 Trusted Unencoded\n\n", "2:28: expected '{' to open a block or '}' to close message M"},
      {v + "{ M Low 1 Trusted Unencoded { B Multiple 256 } }", "a count from 1 to 255"},
      {v + "{ M Low 1 Trusted Unencoded { B Single { { {", "a variable name, found '{'"},
      {v + "{ M\x1b[2J", "found 'M\\x1b[2J'"},
      {with_variable("V U23"), "did you mean"},
      {with_variable("V U32 4"), "'}' to close variable V, found '4'"},
      {with_variable("V Variable 3"), "(1, 2 or 4)"},
      {with_variable("V Fixed 0"), "a size from 1 to 65535"},
      {with_variable("V Ranged 5 5"), "the highest value, an integer from 6"},
      {with_variable("V Ranged 0.5 5"), "the lowest value, an integer"},
      {with_variable("V Quantised 1 1 0.1"), "above 1"},
      {with_variable("V Quantised 0 1 0"), "the step, a number above 0"},
      {with_variable("V Quantised 0 1 nan"), "the step"},
      {with_variable("V Quantised 0 1 1e-10"), "at most 4294967295 parts"},
      {std::string(max_template_bytes + 1, ' '), "over the limit"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(parse_error(text), HasSubstr(expected));
}

TEST(Parser, CatchesRepeats) {
  const std::string first = "version 2.0\n{ A Low 16 Trusted Unencoded }\n";
  EXPECT_THAT(parse_error(first + "{ A Low 2 Trusted Unencoded }"),
              HasSubstr("3:3: repeated message name 'A' (first on line 2)"));
  EXPECT_THAT(parse_error(first + "{ B Low 0x10 Trusted Unencoded }"),
              HasSubstr("3:9: repeated message number Low 16 (A has it, on line 2)"));
  EXPECT_EQ(parse_error(first + "{ B High 16 Trusted Unencoded }"), "parsed");
  EXPECT_THAT(parse_error(first + "{ B Low 2 Trusted Unencoded { X Single } { X Variable } }"),
              HasSubstr("repeated block name 'X'"));
  EXPECT_THAT(parse_error(with_variable("V U8 } { V U16")), HasSubstr("repeated variable name 'V'"));
}

TEST(Parser, LimitsVariablesInABlock) {
  std::string variables = "V U8";
  for (int i = 1; i < 255; ++i) variables += " } { V" + std::to_string(i) + " U8";
  EXPECT_EQ(parse_error(with_variable(variables)), "parsed");
  EXPECT_THAT(parse_error(with_variable(variables + " } { Last U8")), HasSubstr("at most 255 variables"));
}

// Other tools have taken indented comments for content.
TEST(Parser, IgnoresCommentsAndLayout) {
  const auto messy = Template::parse(
      "\xef\xbb\xbf// {\r\nversion 2.0//x\r\n{M\u00a0Low 0x01 Trusted Zerocoded NotDeprecated\r\n"
      "\t  // { Gone Single }\r\n{B Single{V U8}// { Off U8 }\r{W Quantized -0 1.0 .5}}}");
  ASSERT_TRUE(messy) << messy.error().message;
  EXPECT_EQ(messy->canonical_text(),
            "version 2.0\n{ M Low 1 Trusted Zerocoded\n  { B Single { V U8 } { W Quantised 0 1 0.5 } }\n}\n");
}

TEST(Parser, NumbersTheOldGrammarInFileOrder) {
  const auto old = Template::parse(
      "version 1.053 { A Low Trusted Unencoded } stray -> words { B High Trusted Unencoded { X Single { V S32 1 } } }"
      "{ C Low Trusted Unencoded } { D Fixed 0xFFFFFFFA Trusted Unencoded }");
  ASSERT_TRUE(old) << old.error().message;
  EXPECT_EQ(old->find("B")->wire_id, 1U);
  EXPECT_EQ(old->find("C")->wire_id, 0xffff0002U);
  EXPECT_EQ(old->find("D")->wire_id, 0xfffffffaU);
}

TEST(Parser, ReadsTheRealTemplates) {
  SKIP_WITHOUT_SHARED();
  // Messages, blocks, variables, then High, Medium, Low and Fixed, as Linden's own parser counts them.
  using Counts = std::array<std::size_t, 7>;
  const std::vector<std::pair<std::string, Counts>> files{{"viewer-2025", {483, 904, 2983, 32, 17, 431, 3}},
                                                          {"libremetaverse-2025", {483, 905, 2985, 32, 17, 431, 3}},
                                                          {"master-2017", {478, 886, 2943, 29, 17, 429, 3}},
                                                          {"viewer-2007-v1.053", {548, 942, 3145, 31, 21, 490, 6}}};
  for (const auto& [name, expected] : files) {
    const auto real = Template::load(test::shared_path("lludp/templates/" + name + ".msg"));
    ASSERT_TRUE(real) << real.error().message;
    Counts counts{real->messages().size()};
    for (const Message& message : real->messages()) {
      counts[1] += message.blocks.size();
      for (const Block& block : message.blocks) counts[2] += block.variables.size();
      ++counts.at(3 + static_cast<std::size_t>(message.frequency));
    }
    EXPECT_EQ(counts, expected) << name;
    EXPECT_EQ(Template::parse(real->canonical_text())->canonical_text(), real->canonical_text());
  }
}

}  // namespace
}  // namespace flockwire::schema
