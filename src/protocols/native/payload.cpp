// Payloads whose type is known only at run time.

#include <flockwire/native/payload.hpp>

#include <flockwire/schema/transcode.hpp>

namespace flockwire::native {

Result<> Payload::write(const schema::Builder& message) {
  detail::Packer<wire::BitWriter> measurer{wire::BitWriter({}), clock_offset};
  if (auto measured = message.visit(measurer); !measured) return measured;
  type = &message.message();
  bytes.resize((measurer.stream.size_bits() + 7) / 8);
  detail::Packer<wire::BitWriter> packer{wire::BitWriter(bytes), clock_offset};
  Result<> packed = message.visit(packer);
  packer.stream.written();
  return packed;
}

std::optional<Bytes> Payload::plain_body() const {
  if (type == nullptr) return std::nullopt;
  detail::Packer<wire::BitReader> unpacker{wire::BitReader(bytes), clock_offset};
  const auto intact = [&] { return unpacker.bad_variable == nullptr && unpacker.stream.ok(); };
  Bytes body = schema::make_plain(*type, unpacker, intact);
  if (!intact() || unpacker.stream.remaining_bits() >= 8) return std::nullopt;
  return body;
}

}  // namespace flockwire::native
