#include "base/schema/cpp_names.hpp"

#include "base/core/text.hpp"

#include <algorithm>

namespace flockwire::schema {
namespace {

constexpr std::string_view unusable_names =
    // C++
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int"
    " long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile"
    " wchar_t while xor xor_eq"
    // The C library and compilers
    " assert errno stdin stdout stderr unix linux i386 NULL EOF NAN INFINITY DEBUG NDEBUG"
    // X11
    " Status Success None Bool True False Always Above Below Complex Convex Expose KeyPress KeyRelease ButtonPress"
    " ButtonRelease FocusIn FocusOut ClientMessage CurrentTime"
    // Windows and Qt
    " near far small interface pascal ERROR DELETE IN OUT TRUE FALSE signals slots emit foreach forever"
    // What generated code refers to
    " std schema ";

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}

bool starts_word(std::string_view name, std::size_t at) {
  if (at == 0 || !is_upper(name[at]) || name[at - 1] == '_') return false;
  if (is_lower(name[at - 1])) return true;
  const std::string_view rest = name.substr(at + 1);
  const bool plural = rest.starts_with('s') && (rest.size() == 1 || !is_lower(rest[1]));
  return !rest.empty() && is_lower(rest[0]) && !plural;
}

/// C++ keeps names with a leading or doubled underscore for itself.
std::string without_spare_underscores(std::string_view name) {
  std::string kept;
  for (const std::string_view word : split(name, '_')) {
    if (!word.empty()) kept.append(kept.empty() ? "" : "_").append(word);
  }
  return kept.empty() || (!is_upper(kept[0]) && !is_lower(kept[0])) ? "n" + kept : kept;
}

}  // namespace

std::string snake_case(std::string_view name) {
  std::string words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (starts_word(name, i)) words += '_';
    words += name[i];
  }
  return to_lower(words);
}

bool is_unusable_name(std::string_view name) {
  return unusable_names.find(" " + std::string(name) + " ") != std::string_view::npos;
}

std::string NameScope::claim(std::string_view wanted) {
  const std::string stem = without_spare_underscores(wanted);
  std::string name = stem;
  // Such as EXIT_SUCCESS: there are too many macros to list.
  const bool like_a_macro = stem.find('_') != std::string::npos && std::none_of(stem.begin(), stem.end(), is_lower);
  for (int attempt = 1; (like_a_macro && attempt == 1) || is_unusable_name(name) || !taken_.insert(name).second;
       ++attempt) {
    name = stem + "_" + (attempt == 1 ? "" : std::to_string(attempt));
  }
  return name;
}

}  // namespace flockwire::schema
