#pragma once

#include <flockwire/native/peer.hpp>

#include <algorithm>
#include <map>
#include <vector>

namespace flockwire::native {

/// Counts traffic by the type of message or entity.
class UsageMeter {
 public:
  /// The row keeps its address for as long as the meter lives.
  Usage& row(Usage::Kind kind, std::string_view name) {
    // A model's name comes from the network, so the number of rows needs a bound.
    Name key{kind, name};
    if (rows_.size() >= max_names && !rows_.contains(key)) key.second.clear();
    return rows_.try_emplace(key, Usage{kind, key.second}).first->second;
  }
  Usage& row(const schema::Message* type) { return row(Usage::Kind::message, type != nullptr ? type->name : ""); }

  void restart() {
    for (auto& [key, usage] : rows_) usage = {key.first, key.second};
  }

  std::vector<Usage> heaviest_first() const {
    std::vector<Usage> all;
    for (const auto& [key, usage] : rows_) {
      if (usage.sent + usage.received > 0) all.push_back(usage);
    }
    std::sort(all.begin(), all.end(), [](const Usage& a, const Usage& b) {
      return a.bytes_sent + a.bytes_received > b.bytes_sent + b.bytes_received;
    });
    return all;
  }

 private:
  using Name = std::pair<Usage::Kind, std::string>;
  static constexpr std::size_t max_names = 1024;

  std::map<Name, Usage> rows_;
};

inline void count_sent(Usage& usage, std::size_t bits) {
  ++usage.sent;
  usage.bytes_sent += static_cast<double>(bits) / 8;
}

inline void count_received(Usage& usage, std::size_t bits) {
  ++usage.received;
  usage.bytes_received += static_cast<double>(bits) / 8;
}

}  // namespace flockwire::native
