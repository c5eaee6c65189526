#include "tools/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace flockwire::tools {
namespace {

constexpr std::uint64_t datagrams_between_progress = 4096;

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_other(path, ignored);
}

/// A shell lists a.001.pcap before a.pcap. This also finds a missing part now, and not after an hour of replay.
Result<> sort_by_time(std::vector<std::string>& paths) {
  if (paths.size() == 1) return {};
  std::multimap<Time, std::string> by_start;
  for (const std::string& path : paths) {
    if (is_stream(path)) continue;
    auto reader = capture::Reader::open(path);
    if (!reader) return reader.error();
    const auto first = reader->next();
    by_start.emplace(first ? first->time : never, path);
  }
  // A stream can be read only once, so with one among them the order stays as given.
  if (by_start.size() == paths.size()) {
    std::ranges::transform(by_start, paths.begin(), [](const auto& entry) { return entry.second; });
  }
  return {};
}

}  // namespace

bool Source::may_be_live() const {
  return std::ranges::any_of(paths, is_stream);
}

Result<Scanner> Scanner::open(Source source) {
  if (const auto sorted = sort_by_time(source.paths); !sorted) return sorted.error();
  auto reader = capture::Reader::open(source.paths.front());
  if (!reader) return reader.error();
  Scanner scanner(std::move(source), std::move(*reader));
  for (const Protocol& protocol : scanner.source_.known) {
    if (!scanner.source_.protocol.empty() && protocol.name != scanner.source_.protocol) continue;
    auto dissector = protocol.make_dissector(scanner.source_.options);
    if (!dissector) return dissector.error();
    scanner.dissectors_.emplace_back(&protocol, std::move(*dissector),
                                     std::make_unique<world::Gateway>(scanner.world(), protocol.name));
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
    add_reader_warnings(earlier_warnings_);
    reader_ = std::move(*following);
    part_being_read_ = part_;
  }
}

std::optional<Scanner::Item> Scanner::next() {
  while (const auto datagram = next_datagram()) {
    if (source_.on_progress && (recognised_ + unrecognised_) % datagrams_between_progress == 0) {
      if (const auto share = reader_.progress()) source_.on_progress(*share);
    }
    Item item{*datagram, nullptr, nullptr, nullptr};
    for (const auto& [protocol, dissector, gateway] : dissectors_) {
      const Match match = dissector->recognise(*datagram);
      if (match == Match::certain || (match == Match::possible && item.protocol == nullptr)) {
        item = {*datagram, protocol, dissector.get(), gateway.get()};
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

void Scanner::observe(const Item& item) {
  world_->expire(item.datagram.time);
  item.dissector->observe(item.datagram, *item.gateway);
}

void Scanner::add_reader_warnings(std::vector<std::string>& lines) const {
  const std::string name = source_.paths.size() > 1 ? source_.paths[part_being_read_] + ": " : "";
  for (const std::string& warning : reader_.warnings()) lines.push_back(name + warning);
}

std::vector<std::string> Scanner::warnings() const {
  std::vector<std::string> lines = earlier_warnings_;
  add_reader_warnings(lines);
  for (const auto& [protocol, dissector, gateway] : dissectors_) dissector->add_warnings(lines);
  if (world_->overflows() > 0) {
    lines.push_back(fmt::format("only {} entities are followed at once", world::World::default_max_entities));
  }
  if (recognised_ == 0) {
    lines.push_back(fmt::format("none of the capture's {} UDP datagrams is in {}", unrecognised_,
                                source_.protocol.empty() ? "a known protocol" : "the protocol " + source_.protocol));
  }
  return lines;
}

}  // namespace flockwire::tools
