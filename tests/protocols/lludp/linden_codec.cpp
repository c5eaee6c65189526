#include "protocols/lludp/linden_codec.hpp"

// Xlib defines these, and the template uses both as names.
#define Status int
#define Success 0
#include <linden.hpp>
#undef Status
#undef Success

namespace flockwire::test {
namespace {

template <class M>
struct Reused {
  static Result<schema::Extent, schema::Fault> decode(ByteView body) { return schema::decode(body, message); }
  static Result<std::size_t, schema::Fault> encode(ByteSpan buffer) { return schema::encode(message, buffer); }

  static inline M message;
  static constexpr GeneratedCodec codec{&M::description, decode, encode, &message};
};

}  // namespace

const GeneratedCodec* linden_codec(std::uint32_t wire_id) {
  const GeneratedCodec* found = nullptr;
  linden::Messages::select(wire_id, [&found]<class M>(std::type_identity<M>) { found = &Reused<M>::codec; });
  return found;
}

}  // namespace flockwire::test
