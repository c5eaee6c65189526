#pragma once

// The code generated from Linden's template, behind an interface that is quick to compile.

#include <flockwire/schema/any_value.hpp>
#include <flockwire/schema/plain.hpp>

namespace flockwire::test {

/// Works on one reused struct.
struct GeneratedCodec {
  const schema::Message* description = nullptr;
  Result<schema::Extent, schema::Fault> (*decode)(ByteView body) = nullptr;
  Result<std::size_t, schema::Fault> (*encode)(ByteSpan buffer) = nullptr;
  const void* message = nullptr;
};

/// Null for an unknown id.
const GeneratedCodec* linden_codec(std::uint32_t wire_id);

/// What the codec's struct holds.
std::vector<schema::AnyValue> values_in(const GeneratedCodec& codec);

}  // namespace flockwire::test
