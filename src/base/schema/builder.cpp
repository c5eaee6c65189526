#include <flockwire/schema/builder.hpp>

#include "base/core/text.hpp"
#include "base/schema/any_value_encoding.hpp"
#include "base/schema/language.hpp"

#include <fmt/core.h>

namespace flockwire::schema {
namespace {

template <class Part>
std::string no_such(std::string_view what, std::string_view name, std::span<const Part> parts) {
  std::vector<std::string_view> names;
  for (const Part& part : parts) names.push_back(part.name);
  return fmt::format("no {} is named '{}'{}", what, printable(name.substr(0, 200)),
                     names.empty() ? "" : fmt::format("; did you mean {}?", nearest_word(name, names)));
}

}  // namespace

struct Builder::State {
  /// Where a value's encoding lies in `encoded`. Every encoding has at least one byte, so empty means unset.
  struct Slot {
    std::size_t offset = 0;
    std::size_t size = 0;
  };
  struct Entries {
    std::size_t count = 0;
    /// Entry after entry, each in template order.
    std::vector<Slot> slots;
  };
  /// Some of one block's entries.
  struct Part {
    const Block* block = nullptr;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  explicit State(const Message& described)
      : message(described), written_blocks(described.blocks), all_entries(described.blocks.size()) {}

  std::size_t position_of(const Block& block) const { return static_cast<std::size_t>(&block - message.blocks.data()); }
  std::size_t count(const Block& block) const { return all_entries[position_of(block)].count; }
  std::span<const Slot> slots(const Block& block, std::size_t entry) const {
    const std::size_t width = block.variables.size();
    return std::span(all_entries[position_of(block)].slots).subspan(entry * width, width);
  }

  std::string path(const Block& block, std::size_t entry) const {
    return fmt::format("{}.{}{}", message.name, block.name,
                       block.kind == BlockKind::single ? "" : fmt::format("[{}]", entry));
  }

  void fail(std::string_view where, std::string_view problem) {
    if (!error) error = Error{fmt::format("{}: {}", where, problem)};
  }

  const Block* find_block(std::string_view name) {
    const Block* block = message.find(name);
    if (block == nullptr) fail(message.name, no_such("block", name, message.blocks));
    return block;
  }

  Result<> check_count(const Block& block, bool may_exceed) const {
    const std::size_t given = count(block);
    std::string problem;
    if (position_of(block) >= written_blocks.size()) {
      if (given > 0) problem = "it has entries, but the message is to end before it";
    } else if (block.kind != BlockKind::variable) {
      if (given != block.count)
        problem = fmt::format("wrong block count: {} needs {}, got {}", spell_kind(block), block.count, given);
    } else if (given > max_entries && !may_exceed) {
      problem = fmt::format("wrong block count: {} entries, but one message holds {}", given, max_entries);
    }
    if (problem.empty()) return {};
    return Error{fmt::format("{}.{}: {}", message.name, block.name, problem)};
  }

  Result<> check(const Block* to_split) const {
    if (error) return *error;
    for (const Block& block : message.blocks) {
      if (Result<> counted = check_count(block, &block == to_split); !counted) return counted;
      const std::vector<Slot>& all = all_entries[position_of(block)].slots;
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i].size > 0) continue;
        const std::size_t width = block.variables.size();
        return Error{fmt::format("{}.{}: missing variable", path(block, i / width), block.variables[i % width].name)};
      }
    }
    return {};
  }

  std::size_t entry_size(const Block& block, std::size_t entry) const {
    std::size_t size = 0;
    for (const Slot& slot : slots(block, entry)) size += slot.size;
    return size;
  }

  /// Every block whole, but for the one that `part` names.
  Bytes assemble(const Part& part) const {
    Bytes body;
    for (const Block& block : written_blocks) {
      const Part written = &block == part.block ? part : Part{&block, 0, count(block)};
      if (block.kind == BlockKind::variable) body.push_back(static_cast<std::uint8_t>(written.count));
      for (std::size_t entry = written.first; entry < written.first + written.count; ++entry) {
        for (const Slot& slot : slots(block, entry))
          body.insert(body.end(), encoded.data() + slot.offset, encoded.data() + slot.offset + slot.size);
      }
    }
    return body;
  }

  const Message& message;
  std::span<const Block> written_blocks;
  std::vector<Entries> all_entries;
  Bytes encoded;
  const Block* current = nullptr;
  std::optional<Error> error;
};

Builder::Builder(const Message& message) : state_(std::make_unique<State>(message)) {}
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

Builder& Builder::add(std::string_view block) {
  State& s = *state_;
  if (s.error) return *this;
  s.current = s.find_block(block);
  if (s.current == nullptr) return *this;
  State::Entries& entries = s.all_entries[s.position_of(*s.current)];
  entries.slots.resize(++entries.count * s.current->variables.size());
  return *this;
}

Builder& Builder::set(std::string_view variable, const AnyValue& value) {
  State& s = *state_;
  if (s.current == nullptr) s.fail(s.message.name, fmt::format("{} is set before any block", printable(variable)));
  if (s.error || s.current == nullptr) return *this;
  const Block& block = *s.current;
  const std::size_t entry = s.count(block) - 1;
  const Variable* found = block.find(variable);
  if (found == nullptr) {
    s.fail(s.path(block, entry), no_such("variable", variable, block.variables));
    return *this;
  }
  const auto column = static_cast<std::size_t>(found - block.variables.data());
  State::Slot& slot = s.all_entries[s.position_of(block)].slots[entry * block.variables.size() + column];
  const std::size_t offset = s.encoded.size();
  // Setting twice nearly always means that add() was forgotten between two entries.
  const Result<> appended = slot.size > 0 ? Error{"set twice in one entry"} : append_value(*found, value, s.encoded);
  if (!appended) s.fail(fmt::format("{}.{}", s.path(block, entry), variable), appended.error().message);
  slot = {offset, s.encoded.size() - offset};
  return *this;
}

Builder& Builder::end_before(std::string_view block) {
  State& s = *state_;
  if (const Block* found = s.find_block(block))
    s.written_blocks = s.written_blocks.first(std::min(s.written_blocks.size(), s.position_of(*found)));
  return *this;
}

const Message& Builder::message() const {
  return state_->message;
}

Result<Bytes> Builder::build() const {
  if (const Result<> checked = state_->check(nullptr); !checked) return checked.error();
  return state_->assemble({});
}

Result<std::vector<Bytes>> Builder::split(std::string_view block, std::size_t max_bytes) const {
  const State& s = *state_;
  const Block* found = s.message.find(block);
  if (found == nullptr) return Error{fmt::format("{}: {}", s.message.name, no_such("block", block, s.message.blocks))};
  if (found->kind != BlockKind::variable)
    return Error{fmt::format("{}.{}: only a Variable block can be split", s.message.name, block)};
  if (const Result<> checked = s.check(found); !checked) return checked.error();

  State::Part part{found};
  const std::size_t shared_size = s.assemble(part).size();
  if (shared_size > max_bytes) {
    return Error{fmt::format("{}: without any {} it has {} bytes, over the limit of {}", s.message.name, block,
                             shared_size, max_bytes)};
  }
  std::vector<Bytes> bodies;
  std::size_t size = shared_size;
  for (std::size_t entry = 0; entry < s.count(*found); ++entry) {
    const std::size_t added = s.entry_size(*found, entry);
    if (shared_size + added > max_bytes) {
      return Error{fmt::format("{}: this entry alone makes {} bytes, over the limit of {}", s.path(*found, entry),
                               shared_size + added, max_bytes)};
    }
    if (size + added > max_bytes || part.count == max_entries) {
      bodies.push_back(s.assemble(part));
      part = {found, entry, 0};
      size = shared_size;
    }
    ++part.count;
    size += added;
  }
  bodies.push_back(s.assemble(part));
  return bodies;
}

}  // namespace flockwire::schema
