#pragma once

#include "tools/capture/reader.hpp"
#include "tools/protocol.hpp"

#include <tuple>
#include <vector>

namespace flockwire::tools {

/// What to read, and how.
struct Source {
  /// One capture, or the parts of one.
  std::vector<std::string> paths;
  /// The protocols to look for.
  std::span<const Protocol> known;
  /// Empty tells the protocols apart by their content.
  std::string protocol;
  ProtocolOptions options;
  /// Told now and then what share of the current file has been read.
  std::function<void(double)> on_progress;

  /// Whether a part is a pipe, whose writer may still be capturing.
  bool may_be_live() const;
};

/// Reads a capture and pairs each datagram with the dissector that knows it.
class Scanner {
 public:
  struct Item {
    capture::Datagram datagram;
    const Protocol* protocol;
    Dissector* dissector;
    world::Gateway* gateway;
  };

  static Result<Scanner> open(Source source);

  /// Skips other traffic. The datagram's bytes live until the next call.
  std::optional<Item> next();

  /// Puts what the datagram says of entities into world(), in which each protocol has a gateway.
  void observe(const Item& item);
  world::World& world() { return *world_; }
  /// What the user should know of the part read so far.
  std::vector<std::string> warnings() const;
  std::uint64_t unrecognised() const { return unrecognised_; }

 private:
  Scanner(Source source, capture::Reader reader) : source_(std::move(source)), reader_(std::move(reader)) {}
  std::optional<capture::Datagram> next_datagram();
  void add_reader_warnings(std::vector<std::string>& lines) const;

  Source source_;
  capture::Reader reader_;
  std::size_t part_ = 0;
  std::size_t part_being_read_ = 0;
  /// On the heap, since gateways point to it and a Scanner can be moved.
  std::unique_ptr<world::World> world_ = std::make_unique<world::World>();
  std::vector<std::tuple<const Protocol*, std::unique_ptr<Dissector>, std::unique_ptr<world::Gateway>>> dissectors_;
  std::vector<std::string> earlier_warnings_;
  std::uint64_t recognised_ = 0;
  std::uint64_t unrecognised_ = 0;
};

}  // namespace flockwire::tools
