#pragma once

// The JSON form of a datagram, spelled for people:
//
//   ChatFromViewer sequence=7 reliable acks=5,6
//     [ChatData]
//       Message = "hello\0"

#include "protocols/lludp/tools/json_form.hpp"

namespace flockwire::tools {

enum class TextLayout : std::uint8_t { line_per_variable, one_line };

/// `form` comes from LludpToJson with the same template, and has no error.
std::string lludp_to_text(const schema::Template& messages, const Json& form, TextLayout layout);

/// Whether the line names a message, and is no block or variable of the message before it.
bool starts_lludp_text(std::string_view line);
/// Adds one line of the line-per-variable layout to `form`, which starts as null.
Result<> add_lludp_text_line(std::string_view line, Json& form);

}  // namespace flockwire::tools
