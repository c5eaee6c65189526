#pragma once

// The plain encoding of a message's blocks: whole bytes, in template order. It is the body of an LLUDP message, and
// suits any transport that carries bytes. This header applies it to generated structs; Builder and Reader do the same
// at run time.

#include <flockwire/core/bytes.hpp>
#include <flockwire/schema/generated.hpp>

namespace flockwire::schema {

/// Why a message could not be written or read, and where. Making one does not allocate.
struct Fault {
  enum class Reason : std::uint8_t { truncated, out_of_range, too_long, too_many_entries, no_room };

  Reason reason = Reason::truncated;
  const Message* message = nullptr;
  /// Null where they do not apply.
  const Block* block = nullptr;
  const Variable* variable = nullptr;
};

std::string to_string(const Fault& fault);

/// How a body compares with the reader's template. Neither kind of mismatch is an error.
struct Extent {
  /// Last blocks that a sender with an older template left out. They read as empty or as defaults.
  std::size_t missing_blocks = 0;
  /// What a sender with a newer template added.
  std::size_t surplus_bytes = 0;
};

namespace detail {

// The work on each value is out of line, so that the code for a message is a short list of calls.

class PlainWriter {
 public:
  PlainWriter(const Message& message, ByteSpan buffer);

  template <class Entry>
  void single(const Block& block, const Entry& entry) {
    begin(block, 1);
    Entry::visit(*this, entry);
  }
  template <class Entries>
  void multiple(const Block& block, const Entries& entries) {
    begin(block, entries.size());
    for (const auto& entry : entries) Entries::value_type::visit(*this, entry);
  }
  template <class Entries>
  void variable(const Block& block, const Entries& entries) {
    multiple(block, entries);
  }

  template <Type Kind, class T>
  void field(Field<Kind> field, const T& value) {
    write(field, value);
  }
  template <std::size_t Size>
  void field(Field<Type::fixed> field, const std::array<std::uint8_t, Size>& value) {
    write_bytes(field.variable, value);
  }

  void begin(const Block& block, std::size_t entries);
  /// Defined for each type that generated code pairs with `Kind`.
  template <Type Kind, class T>
  void write(Field<Kind> field, const T& value);
  void write_bytes(const Variable& variable, ByteView bytes);
  Result<std::size_t, Fault> finish() const;

 private:
  std::uint8_t* take(std::size_t count);
  void write_code(std::uint64_t code, std::size_t size);
  void fail(Fault::Reason reason, const Variable* variable);

  ByteSpan buffer_;
  std::size_t size_ = 0;
  const Block* block_ = nullptr;
  bool failed_ = false;
  Fault fault_;
};

class PlainReader {
 public:
  PlainReader(const Message& message, ByteView body);

  template <class Entry>
  void single(const Block& block, Entry& entry) {
    begin(block);
    Entry::visit(*this, entry);
  }
  template <class Entries>
  void multiple(const Block& block, Entries& entries) {
    begin(block);
    for (auto& entry : entries) Entries::value_type::visit(*this, entry);
  }
  template <class Entry>
  void variable(const Block& block, List<Entry>& entries) {
    entries.resize_for_overwrite(begin(block));
    for (Entry& entry : entries) Entry::visit(*this, entry);
  }

  template <Type Kind, class T>
  void field(Field<Kind> field, T& value) {
    read(field, value);
  }
  template <std::size_t Size>
  void field(Field<Type::fixed> field, std::array<std::uint8_t, Size>& value) {
    read_fixed(field.variable, value);
  }

  /// The number of entries; none if the body has ended, after which every value reads as its default.
  std::size_t begin(const Block& block);
  template <Type Kind, class T>
  void read(Field<Kind> field, T& value);
  void read_fixed(const Variable& variable, ByteSpan value);
  /// Passes over one value, checking it, and returns its bytes without any length prefix.
  ByteView skip(const Variable& variable);
  bool stopped() const { return stopped_; }
  Result<Extent, Fault> finish() const;

 private:
  const std::uint8_t* take(const Variable& variable, std::size_t count);
  void fail(Fault::Reason reason, const Variable& variable);

  ByteView rest_;
  const Block* block_ = nullptr;
  std::size_t missing_blocks_ = 0;
  bool stopped_ = false;
  Fault fault_;
};

}  // namespace detail

/// Writes the blocks of `message` and returns their size.
template <GeneratedMessage M>
Result<std::size_t, Fault> encode(const M& message, ByteSpan buffer) {
  detail::PlainWriter writer(M::description, buffer);
  M::visit(writer, message);
  return writer.finish();
}

/// Overwrites all of `message`, reusing its memory. After a fault its values are valid but meaningless.
template <GeneratedMessage M>
Result<Extent, Fault> decode(ByteView body, M& message) {
  detail::PlainReader reader(M::description, body);
  M::visit(reader, message);
  return reader.finish();
}

}  // namespace flockwire::schema
