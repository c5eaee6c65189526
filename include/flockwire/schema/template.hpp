#pragma once

#include <flockwire/core/result.hpp>
#include <flockwire/schema/description.hpp>

#include <memory>
#include <string>

namespace flockwire::schema {

inline constexpr std::size_t max_template_bytes = std::size_t{4} << 20;

/// A parsed message template: an immutable dictionary of messages. Copies share it, also between threads, and the
/// descriptions stay where they are for as long as any copy lives.
class Template {
 public:
  /// Has no messages.
  Template();

  /// An error reads `FILE:LINE:COLUMN: expected ...`, followed by the line and a mark under the column.
  static Result<Template> parse(std::string_view text, std::string_view file_name = "template");
  /// `-` is standard input.
  static Result<Template> load(const std::string& path);

  /// By rising wire id, whatever their order in the file.
  std::span<const Message> messages() const;

  /// Each gives null if there is no such message.
  const Message* find(std::string_view name) const;
  const Message* find(Frequency frequency, std::uint32_t number) const;
  const Message* find_wire_id(std::uint32_t id) const;

  /// The template without comments, in one layout and order. It parses to the same messages, and two templates have
  /// the same canonical text exactly when diff() calls them the same.
  std::string canonical_text() const;

 private:
  struct Contents;
  explicit Template(std::shared_ptr<const Contents> contents);
  std::shared_ptr<const Contents> contents_;
};

}  // namespace flockwire::schema
