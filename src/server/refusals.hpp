#pragma once

#include "server/report.hpp"

#include <flockwire/core/address.hpp>

#include <array>
#include <string_view>
#include <vector>

namespace flockwire::server {

/// Who was turned away lately, and why. It has a fixed size, and noting allocates nothing.
class Refusals {
 public:
  /// `protocol` and `reason` must be string literals. `name` is cut to 16 bytes.
  void note(std::string_view protocol, const Endpoint& source, std::string_view name, std::string_view reason,
            Time now);
  /// Those of the last ten minutes, the most recent first.
  std::vector<Refusal> recent(Time now) const;

 private:
  struct Entry {
    std::string_view protocol;
    std::string_view reason;
    Endpoint source;
    std::array<char, 16> name{};
    std::uint64_t count = 0;
    Time last_at{};
  };

  /// All entries of an address share a row, so that one noisy address cannot push out many others.
  using Row = std::array<Entry, 16>;
  std::vector<Row> rows_{32};
};

}  // namespace flockwire::server
