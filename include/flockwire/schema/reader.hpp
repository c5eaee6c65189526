#pragma once

#include <flockwire/schema/any_value.hpp>
#include <flockwire/schema/plain.hpp>

namespace flockwire::schema {

/// Reads a message's blocks in the plain encoding at run time. It checks the whole body once and notes where each
/// value lies; nothing is copied, so the body and the description must outlive the use of the values. Reuse one
/// reader, and it stops allocating.
class Reader {
 public:
  /// After a fault the reader has no entries.
  Result<Extent, Fault> read(const Message& message, ByteView body);

  /// Zero for a block that is unknown, or that the sender left out.
  std::size_t count(std::string_view block) const;
  /// Nothing if there is no such value.
  std::optional<AnyValue> find(std::string_view block, std::string_view variable, std::size_t entry = 0) const;

  /// Nothing if there is no such value, or `T` cannot hold it. `T` is an integer type, std::string_view, or one of
  /// AnyValue's alternatives.
  template <class T>
  std::optional<T> get(std::string_view block, std::string_view variable, std::size_t entry = 0) const {
    const std::optional<AnyValue> found = find(block, variable, entry);
    if (!found) return std::nullopt;
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (const auto* bytes = std::get_if<ByteView>(&*found)) return text_of(*bytes);
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      if (const auto* n = std::get_if<std::int64_t>(&*found); n && std::in_range<T>(*n)) return static_cast<T>(*n);
      if (const auto* n = std::get_if<std::uint64_t>(&*found); n && std::in_range<T>(*n)) return static_cast<T>(*n);
    } else {
      if (const auto* exact = std::get_if<T>(&*found)) return *exact;
    }
    return std::nullopt;
  }

  /// By position in the description, which is faster. value() throws std::out_of_range if there is no such value.
  std::size_t count(std::size_t block) const { return block < blocks_.size() ? blocks_[block].entries : 0; }
  AnyValue value(std::size_t block, std::size_t variable, std::size_t entry) const;

 private:
  struct BlockPlace {
    const Block* block = nullptr;
    std::size_t entries = 0;
    std::size_t first_value = 0;
  };

  std::size_t position_of(std::string_view block) const;

  std::vector<BlockPlace> blocks_;
  std::vector<ByteView> values_;
};

}  // namespace flockwire::schema
