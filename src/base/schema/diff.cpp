#include <flockwire/schema/diff.hpp>

#include "base/schema/language.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::schema {
namespace {

Verdict combine(Verdict a, Verdict b) {
  if (a == b || a == Verdict::same) return b;
  return a == Verdict::incompatible || b == Verdict::incompatible ? Verdict::incompatible : Verdict::mixed;
}

/// The position of `part` among the parts that the other side has too, so that one insertion moves nothing.
template <class Part, class Parent>
std::ptrdiff_t shared_rank(std::span<const Part> parts, const Part* part, const Parent& other) {
  return std::count_if(parts.data(), part, [&other](const Part& one) { return other.find(one.name) != nullptr; });
}

class Differ {
 public:
  Comparison compare(const Template& candidate, const Template& base) {
    for (const Message& now : candidate.messages()) {
      const std::string path(now.name);
      const std::string number = spell_number(now.frequency, now.number);
      if (const Message* was = base.find(now.name)) {
        messages(path, now, *was);
      } else if (const Message* owner = base.find_wire_id(now.wire_id)) {
        add(Verdict::incompatible, path, fmt::format("message added as {}, which was {}", number, owner->name));
      } else {
        add(Verdict::newer, path, "message added as " + number);
      }
    }
    for (const Message& was : base.messages()) {
      if (candidate.find(was.name) == nullptr) add(Verdict::older, std::string(was.name), "message missing");
    }
    return std::move(result_);
  }

 private:
  void add(Verdict verdict, std::string path, std::string change) {
    result_.verdict = combine(result_.verdict, verdict);
    result_.differences.push_back({verdict, std::move(path), std::move(change)});
  }

  void must_equal(const std::string& path, std::string_view now, std::string_view was,
                  Verdict otherwise = Verdict::incompatible) {
    if (now != was) add(otherwise, path, fmt::format("is {}, was {}", now, was));
  }

  void messages(const std::string& path, const Message& now, const Message& was) {
    must_equal(path, spell_number(now.frequency, now.number), spell_number(was.frequency, was.number));
    must_equal(path, keyword(now.trust), keyword(was.trust));
    must_equal(path, keyword(now.encoding), keyword(was.encoding));
    must_equal(path, keyword(now.deprecation), keyword(was.deprecation),
               now.deprecation > was.deprecation ? Verdict::newer : Verdict::older);

    for (std::size_t i = 0; i < now.blocks.size(); ++i) {
      const Block& block = now.blocks[i];
      const std::string block_path = fmt::format("{}.{}", path, block.name);
      if (const Block* old = was.find(block.name)) {
        if (shared_rank(now.blocks, &block, was) != shared_rank(was.blocks, old, now))
          add(Verdict::incompatible, block_path, "block moved");
        blocks(block_path, block, *old);
      } else if (i >= was.blocks.size()) {
        add(Verdict::newer, block_path, "block added at the end");
      } else {
        add(Verdict::incompatible, block_path, fmt::format("block added where {} was", was.blocks[i].name));
      }
    }
    for (std::size_t i = 0; i < was.blocks.size(); ++i) {
      if (now.find(was.blocks[i].name) != nullptr) continue;
      const bool at_end = i >= now.blocks.size();
      add(at_end ? Verdict::older : Verdict::incompatible, fmt::format("{}.{}", path, was.blocks[i].name),
          at_end ? "block missing at the end" : "block missing");
    }
  }

  void blocks(const std::string& path, const Block& now, const Block& was) {
    must_equal(path, spell_kind(now), spell_kind(was));
    for (const Variable& variable : now.variables) {
      const std::string variable_path = fmt::format("{}.{}", path, variable.name);
      if (const Variable* old = was.find(variable.name)) {
        if (shared_rank(now.variables, &variable, was) != shared_rank(was.variables, old, now))
          add(Verdict::incompatible, variable_path, "variable moved");
        must_equal(variable_path, spell_type(variable), spell_type(*old));
      } else {
        add(Verdict::incompatible, variable_path, "variable added");
      }
    }
    for (const Variable& old : was.variables) {
      if (now.find(old.name) == nullptr)
        add(Verdict::incompatible, fmt::format("{}.{}", path, old.name), "variable missing");
    }
  }

  Comparison result_;
};

}  // namespace

Comparison diff(const Template& candidate, const Template& base) {
  return Differ().compare(candidate, base);
}

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 5> words{"same", "newer", "older", "mixed", "incompatible"};
  return words.at(static_cast<std::size_t>(verdict));
}

std::string to_string(const Difference& difference) {
  return difference.path + ": " + difference.change;
}

}  // namespace flockwire::schema
