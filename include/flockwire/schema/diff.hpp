#pragma once

#include <flockwire/schema/template.hpp>

#include <string>
#include <vector>

namespace flockwire::schema {

/// How a candidate stands to a base. `mixed` is newer in some places and older in others.
enum class Verdict : std::uint8_t { same, newer, older, mixed, incompatible };

struct Difference {
  Verdict verdict = Verdict::same;
  /// `Message`, `Message.Block` or `Message.Block.Variable`.
  std::string path;
  /// What the candidate does, such as `is U16, was U8`.
  std::string change;
};

struct Comparison {
  Verdict verdict = Verdict::same;
  std::vector<Difference> differences;
};

/// Messages pair by name, blocks and variables by position. Adding a message or a last block, or retiring a message,
/// is newer. Any change to what both have is incompatible, and so is giving a number to another message.
Comparison diff(const Template& candidate, const Template& base);

std::string_view to_string(Verdict verdict);
/// `path: change`
std::string to_string(const Difference& difference);

}  // namespace flockwire::schema
