#pragma once

// LLUDP's run-length code for zeros, in which `07 00 00 00 09` travels as `07 00 03 09`.

#include <flockwire/core/bytes.hpp>
#include <flockwire/wire/bytes.hpp>

#include <optional>

namespace flockwire::lludp {

/// expand_zeros() may write this far beyond its limit.
inline constexpr std::size_t expansion_slack = 32;

/// Returns the expanded size, or nothing if it is over `out.size() - expansion_slack`.
std::optional<std::size_t> expand_zeros(ByteView coded, ByteSpan out);

/// Writes each run of zeros as `00 count`, in runs of at most 255.
void code_zeros(ByteView plain, wire::ByteWriter& out);
std::size_t zero_coded_size(ByteView plain);

}  // namespace flockwire::lludp
