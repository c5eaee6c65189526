#pragma once

#include <flockwire/core/result.hpp>
#include <flockwire/schema/any_value.hpp>
#include <flockwire/schema/description.hpp>
#include <flockwire/schema/transcode.hpp>

#include <concepts>
#include <memory>

namespace flockwire::schema {

/// Builds a message's blocks in the plain encoding, by name, at run time.
///
///   Builder chat(*messages.find("Chat"));
///   chat.add("Line").set("Channel", 7).set("Text", "hello");
///   Result<Bytes> body = chat.build();
///
/// Blocks and variables may come in any order. The first mistake is kept, and build() or split() reports it, naming
/// the block and variable. The message's description must outlive the builder.
class Builder {
 public:
  explicit Builder(const Message& message);
  Builder(Builder&&) noexcept;
  Builder& operator=(Builder&&) noexcept;
  ~Builder();

  /// Starts one more entry of a block. A Variable block that is never added has no entries.
  Builder& add(std::string_view block);

  /// Sets a variable of the latest entry, copying the value. Any integer suits an integer variable that can hold it,
  /// and any number a floating-point one; nothing else is converted.
  Builder& set(std::string_view variable, const AnyValue& value);
  Builder& set(std::string_view variable, const std::convertible_to<std::string_view> auto& text) {
    return set(variable, AnyValue{bytes_of(text)});
  }
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Builder& set(std::string_view variable, Integer value) {
    using Wide = std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>;
    return set(variable, AnyValue{std::in_place_type<Wide>, value});
  }

  /// Leaves out this block and all after it, as a sender with an older template does.
  Builder& end_before(std::string_view block);

  const Message& message() const;
  /// The native protocol and RakNet have encodings of their own: give those the builder itself.
  Result<Bytes> build() const;
  /// Spreads the entries of one Variable block, in order, over the fewest bodies of at most `max_bytes` and 255
  /// entries. Each repeats all the other blocks. With no entries there is one body.
  Result<std::vector<Bytes>> split(std::string_view block, std::size_t max_bytes) const;
  /// Gives the values to a transport's visitor, through its field() alone. Fails as build() does.
  template <class Visitor>
  Result<> visit(Visitor& writer) const {
    const Result<Bytes> body = build();
    if (!body) return Error{body.error().message, ErrorCode::invalid_argument};
    return detail::visit_plain(message(), *body, writer);
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::schema
