#pragma once

// Writes the C++ header for a template, for `flockwire schema generate` and flockwire_generate().

#include <flockwire/schema/template.hpp>

namespace flockwire::schema {

/// A C++ header with one struct for each message. The namespace may be nested, as in `game::wire`.
Result<std::string> generate_header(const Template& source, std::string_view name_space);

/// An empty namespace is made from the template's file name. A header path of `-` is standard output.
Result<> generate_file(const std::string& template_path, const std::string& header_path, const std::string& name_space);

}  // namespace flockwire::schema
