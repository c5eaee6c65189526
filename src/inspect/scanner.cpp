#include "inspect/scanner.hpp"

#include <fmt/core.h>

namespace flockwire::inspect {

Result<Scanner> Scanner::open(Source source) {
  // A missing part is better found now than after an hour of replay.
  for (const std::string& later : std::span(source.paths).subspan(1)) {
    if (const auto readable = capture::Reader::open(later); !readable) return readable.error();
  }
  auto reader = capture::Reader::open(source.paths.front());
  if (!reader) return reader.error();
  Scanner scanner(std::move(source), std::move(*reader));
  for (const Protocol& protocol : protocols()) {
    if (!scanner.source_.protocol.empty() && protocol.name != scanner.source_.protocol) continue;
    auto dissector = protocol.make_dissector(scanner.source_.options);
    if (!dissector) return dissector.error();
    scanner.dissectors_.emplace_back(&protocol, std::move(*dissector));
  }
  return scanner;
}

std::optional<capture::Datagram> Scanner::next_datagram() {
  while (true) {
    if (auto datagram = reader_.next()) return datagram;
    if (part_ + 1 >= source_.paths.size()) return std::nullopt;
    auto following = capture::Reader::open(source_.paths[++part_]);
    if (!following) {
      earlier_warnings_.push_back(following.error().message);
      continue;
    }
    for (std::string& warning : reader_.warnings()) earlier_warnings_.push_back(std::move(warning));
    reader_ = std::move(*following);
  }
}

std::optional<Scanner::Item> Scanner::next() {
  while (const auto datagram = next_datagram()) {
    if (source_.on_progress && (recognised_ + unrecognised_) % 4096 == 0) {
      if (const auto share = reader_.progress()) source_.on_progress(*share);
    }
    Item item{*datagram, nullptr, nullptr};
    for (const auto& [protocol, dissector] : dissectors_) {
      const Match match = dissector->recognise(*datagram);
      if (match == Match::certain || (match == Match::possible && item.protocol == nullptr)) {
        item = {*datagram, protocol, dissector.get()};
      }
      if (match == Match::certain) break;
    }
    if (item.protocol != nullptr) {
      ++recognised_;
      return item;
    }
    ++unrecognised_;
  }
  return std::nullopt;
}

std::vector<std::string> Scanner::warnings() const {
  std::vector<std::string> lines = earlier_warnings_;
  for (std::string& warning : reader_.warnings()) lines.push_back(std::move(warning));
  if (recognised_ == 0) {
    lines.push_back(fmt::format("none of the capture's {} UDP datagrams is in {}", unrecognised_,
                                source_.protocol.empty() ? "a known protocol" : "the protocol " + source_.protocol));
  }
  return lines;
}

}  // namespace flockwire::inspect
