#include "base/core/files.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

namespace flockwire {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Passes each block of a file, or of standard input, to `take` until that fails.
template <class Take>
Result<> read_blocks(const std::string& name, Take take) {
  const File opened(name == "-" ? nullptr : std::fopen(name.c_str(), "rb"), std::fclose);
  std::FILE* file = name == "-" ? stdin : opened.get();
  if (file == nullptr) return Error{fmt::format("cannot open {}: {}", name, last_system_error())};
  std::array<char, 16384> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
    if (Result<> taken = take(std::string_view(block.data(), count)); !taken) return taken;
  }
  if (std::ferror(file) != 0) return Error{fmt::format("cannot read {}: {}", name, last_system_error())};
  return {};
}

}  // namespace

std::string last_system_error() {
  return std::generic_category().message(errno);
}

Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  std::string content;
  const auto read = read_blocks(path.string(), [&](std::string_view block) -> Result<> {
    content += block;
    if (content.size() <= max_bytes) return {};
    return Error{fmt::format("{} is over the limit of {} bytes", path.string(), max_bytes)};
  });
  if (!read) return read.error();
  return normalise_text(content);
}

Result<std::shared_ptr<const std::string>> make_rereadable(const std::string& path) {
  std::error_code ignored;
  if (path != "-" && !std::filesystem::is_fifo(path, ignored)) return std::make_shared<const std::string>(path);
  const auto name =
      std::filesystem::temp_directory_path(ignored) / fmt::format("flockwire-input-{:08x}", std::random_device{}());
  const auto failure = [&name] {
    return Error{fmt::format("cannot write {}: {}", name.string(), last_system_error())};
  };
  const File copy(std::fopen(name.string().c_str(), "wbx"), std::fclose);
  if (!copy) return failure();
  std::shared_ptr<const std::string> kept(new std::string(name.string()), [](const std::string* file) {
    std::remove(file->c_str());
    delete file;
  });
  const auto copied = read_blocks(path, [&](std::string_view block) -> Result<> {
    if (std::fwrite(block.data(), 1, block.size(), copy.get()) == block.size() && std::fflush(copy.get()) == 0)
      return {};
    return failure();
  });
  if (!copied) return copied.error();
  return kept;
}

}  // namespace flockwire
