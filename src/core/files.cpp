#include "core/files.hpp"

#include "core/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace flockwire {

std::string last_system_error() {
  return std::generic_category().message(errno);
}

Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const std::string name = path.string();
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(name == "-" ? nullptr : std::fopen(name.c_str(), "rb"),
                                                               std::fclose);
  std::FILE* file = name == "-" ? stdin : opened.get();
  if (file == nullptr) return Error{fmt::format("cannot open {}: {}", name, last_system_error())};
  std::string content;
  std::array<char, 16384> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
    content.append(block.data(), count);
    if (content.size() > max_bytes) return Error{fmt::format("{} is over the limit of {} bytes", name, max_bytes)};
  }
  if (std::ferror(file) != 0) return Error{fmt::format("cannot read {}: {}", name, last_system_error())};
  return normalise_text(content);
}

}  // namespace flockwire
