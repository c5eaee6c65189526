#pragma once

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/result.hpp>

#include <memory>
#include <optional>
#include <string>

struct gzFile_s;

namespace flockwire::capture {

/// The bytes of a file or of standard input, unpacked if they are gzipped.
class InputStream {
 public:
  static Result<std::unique_ptr<InputStream>> open(const std::string& path);
  InputStream(gzFile_s* file, std::optional<std::uintmax_t> file_size);

  /// Fills `into`, except at the end.
  std::size_t read(ByteSpan into);
  /// The next byte, which stays unread.
  std::optional<std::uint8_t> peek();
  /// Why reading ended early; empty if it has not.
  std::string trouble() const;
  std::optional<double> progress() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::optional<std::uintmax_t> file_size_;
};

}  // namespace flockwire::capture
