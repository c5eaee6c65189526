#include "base/core/unicode.hpp"

#include <cstdint>

#ifdef _WIN32
#include <stdlib.h>
#include <windows.h>
#else
#include <iconv.h>
#endif

namespace flockwire {

#ifdef _WIN32

std::size_t utf8_character_length(std::string_view text) {
  for (std::size_t length = 1; length <= text.substr(0, 4).size(); ++length) {
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), static_cast<int>(length), nullptr, 0) > 0)
      return length;
  }
  return 0;
}

std::string utf16_to_utf8(std::string_view bytes, std::endian order) {
  std::wstring wide(bytes.size() / 2, L'\0');
  char* const raw = reinterpret_cast<char*>(wide.data());
  const auto units = static_cast<int>(bytes.copy(raw, 2 * wide.size()) / 2);
  if (order == std::endian::big) _swab(raw, raw, 2 * units);
  std::string out(3 * wide.size(), '\0');
  out.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), units, out.data(), 3 * units, nullptr, nullptr)));
  return out;
}

#else

namespace {

class Converter {
 public:
  Converter(const char* to, const char* from) : handle_(iconv_open(to, from)) {}
  ~Converter() {
    if (is_open()) iconv_close(handle_);
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;

  /// Converts until `input` is invalid or `room` is full, and takes what it has converted off `input`.
  /// Returns the number of bytes written.
  std::size_t convert(std::string_view& input, char* output, std::size_t room) const {
    char* next = const_cast<char*>(input.data());
    std::size_t unread = input.size();
    std::size_t unused = room;
    if (is_open()) iconv(handle_, &next, &unread, &output, &unused);
    input = {next, unread};
    return room - unused;
  }

 private:
  bool is_open() const { return reinterpret_cast<std::intptr_t>(handle_) != -1; }

  iconv_t handle_;
};

}  // namespace

std::size_t utf8_character_length(std::string_view text) {
  // glibc has this conversion built in, so it reads no file and can run on the thread that forwards.
  const Converter converter("WCHAR_T", "UTF-8");
  wchar_t character = 0;
  std::string_view rest = text.substr(0, 4);
  converter.convert(rest, reinterpret_cast<char*>(&character), sizeof character);
  return static_cast<std::size_t>(rest.data() - text.data());
}

std::string utf16_to_utf8(std::string_view bytes, std::endian order) {
  const Converter converter("UTF-8", order == std::endian::big ? "UTF-16BE" : "UTF-16LE");
  // Two bytes of UTF-16 never make more than three of UTF-8.
  std::string out(bytes.size() / 2 * 3, '\0');
  std::size_t size = converter.convert(bytes, out.data(), out.size());
  while (bytes.size() >= 2) {
    bytes.remove_prefix(2);
    size += std::string_view("\xef\xbf\xbd").copy(&out[size], 3);
    size += converter.convert(bytes, &out[size], out.size() - size);
  }
  out.resize(size);
  return out;
}

#endif

}  // namespace flockwire
