#include "check.h"

#include <flockwire/wire/bits.hpp>
#include <flockwire/wire/bytes.hpp>
#include <flockwire/wire/quantiser.hpp>

using namespace flockwire;

int main() {
  Bytes buffer(8);
  wire::ByteWriter bytes(buffer);
  bytes.be<std::uint16_t>(0x0102);
  bytes.le<std::uint16_t>(0x0304);
  bytes.padded_text("hi", 4);
  CHECK(bytes.ok() && buffer == Bytes{1, 2, 4, 3, 'h', 'i', 0, 0});
  wire::ByteReader reader(buffer);
  CHECK(reader.be<std::uint32_t>() == 0x01020403 && reader.padded_text(4) == "hi");
  CHECK(reader.u8() == 0 && !reader.ok());

  wire::BitWriter bits(buffer);
  bits.bit(true);
  bits.bits(5, 3);
  CHECK(bits.written()[0] == 0xd0 && wire::BitReader(bits.written()).bits(4) == 13);

  const wire::Quantiser percent{0, 1, 100};
  CHECK(percent.encode(0.254) == 25 && percent.decode(25) == 0.25);
}
