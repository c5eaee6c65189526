#include "protocols/lludp/zero_coding.hpp"

#include <algorithm>

namespace flockwire::lludp {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);

/// How many of the word's bytes, from its low end, come before the first zero.
std::size_t bytes_before_zero(std::uint64_t word) {
  const std::uint64_t marks = (word - 0x0101010101010101) & ~word & 0x8080808080808080;
  return static_cast<std::size_t>(std::countr_zero(marks)) / 8;
}

/// Calls `visit(other bytes, zeros that follow)`, with at most 255 zeros, until all of `plain` is covered.
template <class Visit>
void for_each_zero_run(ByteView plain, Visit visit) {
  while (!plain.empty()) {
    const auto others = static_cast<std::size_t>(std::find(plain.begin(), plain.end(), 0) - plain.begin());
    std::size_t end = others;
    while (end < plain.size() && plain[end] == 0 && end - others < 255) ++end;
    visit(plain.first(others), end - others);
    plain = plain.subspan(end);
  }
}

}  // namespace

std::optional<std::size_t> expand_zeros(ByteView coded, ByteSpan out) {
  const std::size_t limit = out.size() - expansion_slack;
  const std::uint8_t* from = coded.data();
  const std::uint8_t* const end = from + coded.size();
  std::size_t size = 0;
  while (from != end) {
    if (size >= limit) return std::nullopt;
    if (static_cast<std::size_t>(end - from) > word_bytes) {
      std::memcpy(&out[size], from, word_bytes);
      const std::size_t others = bytes_before_zero(wire::load<std::uint64_t, std::endian::little>(from));
      from += others;
      size += others;
      if (others == word_bytes) continue;
    } else if (*from != 0) {
      out[size++] = *from++;
      continue;
    }

    // Each further 00 before the count adds 256. The first stands for one zero even if the count is missing.
    std::size_t run = 0;
    for (++from; from != end && *from == 0; ++from) run += 256;
    run += from != end ? *from++ : 1U;
    if (size + run > limit) return std::nullopt;
    // A constant size is one or two stores, and covers nearly every run.
    std::memset(&out[size], 0, expansion_slack);
    if (run > expansion_slack) std::memset(&out[size], 0, run);
    size += run;
  }
  return size <= limit ? std::optional(size) : std::nullopt;
}

void code_zeros(ByteView plain, wire::ByteWriter& out) {
  for_each_zero_run(plain, [&out](ByteView others, std::size_t zeros) {
    out.bytes(others);
    if (zeros > 0) out.be(static_cast<std::uint16_t>(zeros));
  });
}

std::size_t zero_coded_size(ByteView plain) {
  std::size_t size = 0;
  for_each_zero_run(plain,
                    [&size](ByteView others, std::size_t zeros) { size += others.size() + (zeros > 0 ? 2 : 0); });
  return size;
}

}  // namespace flockwire::lludp
