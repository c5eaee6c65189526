#pragma once

#include "server/cluster/wire.hpp"
#include "world/world.hpp"

#include <functional>
#include <map>

namespace flockwire::server::cluster {

/// The slow summary: lists this server's entities for the others, and puts theirs on the map and in the lists. An
/// outline is hidden while the world has an entity of that protocol and name at its full rate.
class Outlines final : private world::Gateway {
 public:
  /// So many leave room in the world for all that comes at the full rate.
  static constexpr std::size_t max_outlines = 50'000;

  /// `changed` is called when settle() has work to do.
  Outlines(world::World& world, std::function<void()> changed)
      : Gateway(world, "cluster"), changed_(std::move(changed)) {}

  /// Hubs can list the same pilot, who is then shown once.
  void set_protocol_with_unique_names(std::string_view protocol) { unique_protocol_ = protocol; }

  /// The parts of the next list. There is at least one.
  std::vector<Summary> summarise(const std::string& server_name);
  /// An empty list, for a server that is stopping.
  Summary farewell(const std::string& server_name) { return {server_name, ++round_, true}; }

  /// `source` is that server in words.
  void take(ServerId server, const std::string& source, const Summary& summary, Time now);
  void forget(ServerId server);
  /// Hides or shows the outlines of the entities that have come or gone.
  void settle(Time now);

  std::size_t count(ServerId server) const;
  /// Outlines that found no room.
  std::uint64_t left_out() const { return left_out_; }

 private:
  /// A protocol, and a name as an outline has it.
  using Name = std::pair<std::string, std::string>;
  struct Known {
    ServerId server{};
    std::uint32_t round = 0;
    Outline outline;
    std::string source;
    Time heard_at{};
    world::Key key = 0;
  };
  using ByName = std::multimap<Name, Known>;

  static Name name_of(const world::Track& entity);
  void on_update(const world::Track& entity) override;
  void on_remove(const world::Track& entity) override;
  void follow_renaming(const world::Track& entity);
  void note_change(const Name& name, int by);
  void show_or_hide(const ByName::value_type& entry, Time now);
  void erase_all_but(ServerId server, std::optional<std::uint32_t> round);

  std::function<void()> changed_;
  std::string unique_protocol_;
  std::uint32_t round_ = 0;
  ByName by_name_;
  std::map<ServerId, std::vector<ByName::iterator>> by_server_;
  /// The entities that are not outlines: the name under which each is counted, and how many have each.
  std::unordered_map<world::EntityId, Name> full_rate_names_;
  std::map<Name, int> full_rate_counts_;
  std::vector<Name> unsettled_;
  world::Key last_key_ = 0;
  std::uint64_t left_out_ = 0;
};

}  // namespace flockwire::server::cluster
