#include "capture/input_stream.hpp"

#include "core/files.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>

namespace flockwire::capture {

Result<std::unique_ptr<InputStream>> InputStream::open(const std::string& path) {
  std::error_code not_a_plain_file;
  if (std::filesystem::is_directory(path, not_a_plain_file)) return Error{fmt::format("{} is a folder", path)};
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb");
  if (file == nullptr) return Error{fmt::format("cannot open {}: {}", path, last_system_error())};
  const std::uintmax_t size = std::filesystem::file_size(path, not_a_plain_file);
  // zlib fills its whole buffer before it returns, so a pipe keeps the small one.
  if (!not_a_plain_file) gzbuffer(file, 128 * 1024);
  return std::make_unique<InputStream>(file, not_a_plain_file ? std::nullopt : std::optional(size));
}

InputStream::InputStream(gzFile_s* file, std::optional<std::uintmax_t> file_size)
    : file_(file, gzclose), file_size_(file_size) {}

std::size_t InputStream::read(ByteSpan into) {
  return static_cast<std::size_t>(std::max(0, gzread(file_.get(), into.data(), static_cast<unsigned>(into.size()))));
}

std::optional<std::uint8_t> InputStream::peek() {
  std::uint8_t byte = 0;
  if (read({&byte, 1}) == 0) return std::nullopt;
  gzungetc(byte, file_.get());
  return byte;
}

std::string InputStream::trouble() const {
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_OK) return {};
  if (code == Z_ERRNO) return last_system_error();
  return code == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged";
}

std::optional<double> InputStream::progress() const {
  if (file_size_.value_or(0) == 0) return std::nullopt;
  return static_cast<double>(gzoffset(file_.get())) / static_cast<double>(*file_size_);
}

}  // namespace flockwire::capture
