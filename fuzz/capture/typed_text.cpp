// The small parsers: addresses, hex, text encodings, and the files of keys.

#include "../support/memory_file.hpp"
#include "base/core/text.hpp"

#include <flockwire/core/address.hpp>
#include <flockwire/session/session.hpp>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace flockwire;
  const std::string_view text = text_of({data, size});
  if (const auto address = Address::parse(text); address && !address->is_v4()) {
    if (*Address::parse(to_string(*address)) != *address) std::abort();
  }
  if (const auto endpoint = Endpoint::parse(text); endpoint && !Endpoint::parse(to_string(*endpoint))) std::abort();
  if (const auto bytes = from_hex(text); bytes && *from_hex(to_hex(*bytes)) != *bytes) std::abort();
  const std::string safe = printable(normalise_text(text));
  if (printable(safe) != safe || safe.find_first_of("\n\x1b") != std::string::npos) std::abort();
  const std::string file = fuzz::memory_file({data, size});
  std::ignore = session::load_or_make_key(file);
  std::ignore = session::trust_on_first_use(file, "host:5003")({.key_is_temporary = true});
  return 0;
}
