#include "base/schema/parser.hpp"

#include "base/core/text.hpp"
#include "base/schema/language.hpp"
#include "base/schema/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <unordered_map>
#include <unordered_set>

namespace flockwire::schema {
namespace {

using Words = std::span<const std::string_view>;
using Names = std::unordered_set<std::string_view>;

constexpr auto type_words = [] {
  std::array<std::string_view, type_facts.size()> words;
  for (std::size_t i = 0; i < words.size(); ++i) words.at(i) = type_facts.at(i).word;
  return words;
}();

std::string quote_token(std::string_view token) {
  constexpr std::size_t longest = 40;
  if (token.empty()) return "the end of the file";
  return fmt::format("'{}{}'", printable(token.substr(0, longest)), token.size() > longest ? "..." : "");
}

std::string list_choices(Words words) {
  std::string text(words.front());
  for (std::size_t i = 1; i < words.size(); ++i) text.append(i + 1 < words.size() ? ", " : " or ").append(words[i]);
  return text;
}

std::optional<std::uint32_t> parse_message_number(std::string_view token) {
  if (!token.starts_with("0x") && !token.starts_with("0X")) return parse_number<std::uint32_t>(token);
  std::uint32_t number = 0;
  const char* end = token.data() + token.size();
  const auto result = std::from_chars(token.data() + 2, end, number, 16);
  return result.ec == std::errc{} && result.ptr == end ? std::optional(number) : std::nullopt;
}

/// The first failure stops the lexer, so every loop ends and later failures are ignored.
class Parser {
 public:
  Parser(std::string_view text, Parsed& parsed) : lexer_(text), parsed_(parsed) {}

  Result<> run() {
    version();
    while (!lexer_.peek().empty()) {
      // Linden's own file in the old grammar has a comment that lacks its slashes.
      if (old_grammar_ && lexer_.peek() != "{" && lexer_.peek() != "}") {
        lexer_.take();
      } else {
        message();
      }
    }
    if (error_) return *error_;
    return {};
  }

 private:
  void fail(std::string_view token, const std::string& problem) {
    if (!error_) error_ = Error{lexer_.point_at(token, problem)};
    lexer_.stop();
  }

  void unexpected(std::string_view token, std::string_view expected, std::string_view advice = {}) {
    fail(token, fmt::format("expected {}, found {}{}", expected, quote_token(token), advice));
  }

  void expect(std::string_view word, std::string_view expected) {
    if (const std::string_view token = lexer_.take(); token != word) unexpected(token, expected);
  }

  bool accept(std::string_view word) { return lexer_.peek() == word && !lexer_.take().empty(); }

  template <class Enum>
  Enum choice(std::string_view what, Words words) {
    const std::string_view token = lexer_.take();
    const auto found = std::find(words.begin(), words.end(), token);
    if (found != words.end()) return static_cast<Enum>(found - words.begin());
    // In a short list the nearest word may be the opposite one, as Trusted is to Untrusted.
    const std::string_view nearest = nearest_word(token, words);
    const bool helps = words.size() > 4 ? is_identifier(token) : equal_ignoring_case(token, nearest);
    const std::string advice = helps ? fmt::format("; did you mean {}?", nearest) : std::string();
    unexpected(token, fmt::format("{} ({})", what, list_choices(words)), advice);
    return Enum{};
  }

  template <class Integer>
  Integer integer(std::string_view what, Integer low, Integer high) {
    const std::string_view token = lexer_.take();
    const auto value = parse_number<Integer>(token);
    if (value && *value >= low && *value <= high) return *value;
    unexpected(token, fmt::format("{} from {} to {}", what, low, high));
    return low;
  }

  double decimal(std::string_view what, double above) {
    constexpr double limit = 1e100;
    const std::string_view token = lexer_.take();
    const auto value = parse_number<double>(token);
    // Adding zero turns -0 into 0, which keeps the canonical text unique.
    if (value && *value > above && std::abs(*value) <= limit) return *value + 0.0;
    const std::string bound = std::isinf(above) ? "" : fmt::format(" above {}", above);
    unexpected(token, fmt::format("{}{}", what, bound), value && *value > above ? "; the limit is 1e100" : "");
    return 0;
  }

  std::string_view name(std::string_view what, Names& taken, std::size_t most) {
    const std::string_view token = lexer_.take();
    if (!is_identifier(token)) {
      unexpected(token, fmt::format("a {} name", what));
    } else if (token.size() > max_name_length) {
      unexpected(token, fmt::format("a {} name of at most {} characters", what, max_name_length));
    } else if (const auto [first, is_new] = taken.insert(token); !is_new) {
      fail(token, fmt::format("repeated {} name '{}' (first on line {}); expected a new name", what, token,
                              lexer_.line_of(*first)));
    } else if (taken.size() > most) {
      unexpected(token, fmt::format("at most {} {}s", most, what));
    }
    return token;
  }

  void version() {
    expect("version", "'version 2.0'");
    const std::string_view token = lexer_.take();
    const double number = parse_number<double>(token).value_or(0);
    old_grammar_ = number >= 1 && number < 2;
    if (number != 2 && !old_grammar_) unexpected(token, "the grammar's version, 2.0 or 1.053");
  }

  void message() {
    expect("{", "'{' to open a message");
    Message message;
    message.name = name("message", message_names_, std::numeric_limits<std::size_t>::max());
    message.frequency = choice<Frequency>("a frequency", frequency_words);
    number(message);
    message.trust = choice<Trust>("a trust level", trust_words);
    message.encoding = choice<Encoding>("an encoding", encoding_words);
    if (is_identifier(lexer_.peek()))
      message.deprecation = choice<Deprecation>("'{', '}' or a status", deprecation_words);

    std::vector<Block>& blocks = parsed_.blocks.emplace_back();
    Names names;
    while (accept("{")) blocks.push_back(block(names));
    expect("}", fmt::format("'{{' to open a block or '}}' to close message {}", message.name));
    message.blocks = blocks;
    parsed_.messages.push_back(message);
  }

  void number(Message& message) {
    const NumberRange range = numbers_of(message.frequency);
    const bool counted = old_grammar_ && message.frequency != Frequency::fixed;
    const std::string_view token = counted ? message.name : lexer_.take();
    message.number =
        counted ? ++counts_.at(static_cast<std::size_t>(message.frequency)) : parse_message_number(token).value_or(0);
    message.wire_id = wire_id(message.frequency, message.number);
    if (message.number < range.first || message.number > range.last) {
      unexpected(token, message.frequency == Frequency::fixed
                            ? "a Fixed message number from 0xFFFFFF00 to 0xFFFFFFFF"
                            : fmt::format("a {} message number from 1 to {}", keyword(message.frequency), range.last));
    } else if (message.number >= 8 && token.starts_with('0') && parse_number<std::uint32_t>(token)) {
      unexpected(token, "a message number without a leading zero", ", which Second Life's viewer would read as octal");
    } else if (const auto [first, is_new] = numbers_.emplace(message.wire_id, message.name); !is_new) {
      fail(token,
           fmt::format("repeated message number {} ({} has it, on line {}); expected a free number",
                       spell_number(message.frequency, message.number), first->second, lexer_.line_of(first->second)));
    }
  }

  Block block(Names& taken) {
    Block block;
    block.name = name("block", taken, max_parts);
    block.kind = choice<BlockKind>("a block kind", block_words);
    if (block.kind == BlockKind::multiple) block.count = integer<std::uint32_t>("a count", 1, max_entries);
    if (block.kind == BlockKind::variable) block.count = 0;

    std::vector<Variable>& variables = parsed_.variables.emplace_back();
    Names names;
    while (accept("{")) variables.push_back(variable(names));
    expect("}", fmt::format("'{{' to open a variable or '}}' to close block {}", block.name));
    block.variables = variables;
    return block;
  }

  Variable variable(Names& taken) {
    Variable variable;
    variable.name = name("variable", taken, max_parts);
    variable.type = type();
    variable.size = facts_of(variable.type).size;
    if (variable.type == Type::fixed) {
      variable.size = integer<std::uint32_t>("a size", 1, max_fixed_size);
    } else if (variable.type == Type::variable) {
      length_width(variable);
    } else if (variable.type == Type::ranged) {
      range(variable);
    } else if (variable.type == Type::quantised || variable.type == Type::quantised_vector3) {
      quantisation(variable);
    } else if (old_grammar_ && parse_number<std::uint32_t>(lexer_.peek())) {
      lexer_.take();  // A size after a plain type meant nothing.
    }
    expect("}", fmt::format("'}}' to close variable {}", variable.name));
    return variable;
  }

  Type type() {
    if (accept("Quantized")) return Type::quantised;
    if (accept("QuantizedVector3")) return Type::quantised_vector3;
    return choice<Type>("a type", type_words);
  }

  void length_width(Variable& variable) {
    const std::string_view token = lexer_.take();
    variable.size = parse_number<std::uint32_t>(token).value_or(0);
    if (variable.size != 1 && variable.size != 2 && variable.size != 4)
      unexpected(token, "the width of the length prefix (1, 2 or 4)");
  }

  void range(Variable& variable) {
    using Limits = std::numeric_limits<std::int64_t>;
    variable.min = integer("the lowest value, an integer", Limits::min(), Limits::max() - 1);
    variable.max = integer("the highest value, an integer", variable.min + 1, Limits::max());
    set_code_size(variable, variable.max_ranged_code());
  }

  void quantisation(Variable& variable) {
    wire::Quantiser& quantiser = variable.quantiser;
    quantiser.min = decimal("the lowest value, a number", -std::numeric_limits<double>::infinity());
    quantiser.max = decimal("the highest value, a number", quantiser.min);
    const std::string_view step_token = lexer_.peek();
    variable.step = decimal("the step, a number", 0);
    if (error_) return;
    // A step that divides the range must not gain a code from the rounding of its decimal form.
    const double steps = std::ceil((quantiser.max - quantiser.min) / variable.step * (1 - 1e-12));
    if (steps > std::numeric_limits<std::uint32_t>::max()) {
      unexpected(step_token, "a step that cuts the range into at most 4294967295 parts");
      return;
    }
    quantiser.max_code = static_cast<std::uint32_t>(std::max(steps, 1.0));
    set_code_size(variable, quantiser.max_code);
    if (variable.type == Type::quantised_vector3) variable.size *= 3;
  }

  static void set_code_size(Variable& variable, std::uint64_t max_code) {
    variable.bits = static_cast<std::uint8_t>(std::bit_width(max_code));
    variable.size = (variable.bits + 7U) / 8;
  }

  Lexer lexer_;
  Parsed& parsed_;
  std::optional<Error> error_;
  bool old_grammar_ = false;
  /// The old grammar numbers the messages of each frequency in file order.
  std::array<std::uint32_t, frequency_words.size()> counts_{};
  Names message_names_;
  std::unordered_map<std::uint32_t, std::string_view> numbers_;
};

}  // namespace

Result<> parse_messages(std::string_view text, Parsed& parsed) {
  return Parser(text, parsed).run();
}

}  // namespace flockwire::schema
