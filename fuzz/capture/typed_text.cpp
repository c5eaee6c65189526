// The small parsers of core: addresses, hex, text encodings.

#include "core/text.hpp"

#include <flockwire/core/address.hpp>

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
  return 0;
}
