#include "tools/watch.hpp"

#include "base/core/table.hpp"
#include "base/core/text.hpp"
#include "io/console.hpp"
#include "tools/state_fields.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <list>

namespace flockwire::tools {
namespace {

using namespace std::chrono_literals;

/// Everything that the sources have in common: the output, and how the command ends.
class Screen final : private world::Gateway {
 public:
  Screen(io::EventLoop& loop, world::World& world, bool jsonl)
      : Gateway(world, "watch"), loop_(loop), jsonl_(jsonl), timer_(loop, [this] { refresh(); }) {
    timer_.set(io::now() + (jsonl ? 0s : table_interval));
  }

  void note(std::string_view text) {
    panel_.erase();
    io::tell("{}\n", printable(text));
  }

  void fail(const Error& error) {
    if (outcome_) outcome_ = error;
    loop_.stop();
  }

  Result<> finish() {
    if (!jsonl_ && outcome_ && io::now() - printed_at_ > table_interval / 4) print_table();
    return outcome_;
  }

 private:
  static constexpr Duration table_interval = 1s;
  static constexpr Duration flush_interval = 20ms;

  void refresh() {
    if (!jsonl_) print_table();
    if (std::fflush(stdout) != 0) return fail({"cannot write to standard output"});
    timer_.set(io::now() + (jsonl_ ? flush_interval : table_interval));
  }

  void on_update(const world::Track& track) override {
    if (!jsonl_) return;
    const world::Update& update = track.latest;
    JsonLine line;
    line.text("id", track.handle);
    line.text("protocol", track.owner.protocol);
    line.whole("entity", track.key);
    line.number("time", to_seconds(update.sampled_at.time_since_epoch()), 6);
    line.number("age_s", to_seconds(io::now() - update.sampled_at), 6);
    add_state_fields(line, track.identity, update.sample.state, update.controls, track.traits.on_globe);
    const std::string_view text = line.finish();
    std::fwrite(text.data(), 1, text.size(), stdout);
  }

  static std::vector<Table::Cell> row_of(const world::Track& track, Time now) {
    const Kinematics& state = track.latest.sample.state;
    const Vec3& at = state.position_m;
    std::vector<Table::Cell> row{track.handle, rounded(at.x, 2), rounded(at.y, 2), rounded(at.z, 2), {}};
    if (track.traits.on_globe) {
      const geo::Geodetic place = geo::to_geodetic(at);
      row = {track.handle, rounded(place.lat_deg, 6), rounded(place.lon_deg, 6), rounded(place.alt_m, 1),
             rounded(geo::to_euler(place, state.attitude).heading_deg, 1)};
    }
    const world::Identity& identity = track.identity;
    std::string model = identity.type.empty() ? identity.model : identity.type;
    if (identity.name != track.handle && !identity.name.empty()) model += "  " + identity.name;
    row.insert(row.end(), {rounded(glm::length(state.velocity_mps), 1),
                           rounded(to_seconds(now - track.latest.sampled_at), 2), track.updates, model});
    return row;
  }

  void print_table() {
    const Time now = printed_at_ = io::now();
    Table table{{"ID", "LAT_DEG", "LON_DEG", "ALT_M", "HDG_DEG", "SPEED_MPS", "AGE_S", "UPDATES", "MODEL"}};
    for (const auto& [id, track] : world().entities()) {
      table.rows.push_back(row_of(track, now));
      if (!track.traits.on_globe) std::ranges::copy(std::array{"X_M", "Y_M", "Z_M"}, table.columns.begin() + 1);
    }
    std::ranges::sort(table.rows, {}, [](const auto& row) { return std::get<std::string>(row.front()); });
    if (panel_.visible()) return panel_.draw(table.to_lines());
    std::puts(table.to_text().c_str());
  }

  io::EventLoop& loop_;
  bool jsonl_;
  io::Timer timer_;
  io::LivePanel panel_{stdout};
  Time printed_at_{};
  Result<> outcome_;
};

}  // namespace

Result<Vec3> parse_centre(std::string_view text) {
  std::vector<double> numbers;
  const auto words = split(text, ',');
  for (const std::string_view word : words) {
    if (const auto number = parse_number<double>(trim(word))) numbers.push_back(*number);
  }
  if (words.size() == 3 && numbers.size() == 3) return Vec3{numbers[0], numbers[1], numbers[2]};
  if (words.size() == 2 && numbers.size() == 2 && std::abs(numbers[0]) <= 90)
    return geo::to_ecef({numbers[0], numbers[1]});
  return Error{fmt::format("'{}' is neither LAT,LON in degrees nor X,Y,Z in metres", printable(text))};
}

Result<> watch(const WatchOptions& options, std::span<const Protocol> protocols) {
  io::EventLoop loop;
  loop.stop_on_interrupt();
  // A native server may have far more entities than one that carries aircraft.
  constexpr std::size_t max_entities = 1 << 20;
  world::World world(max_entities);
  Screen screen(loop, world, options.jsonl);
  std::list<world::Gateway> gateways;
  std::vector<std::unique_ptr<WatchSource>> sources;
  for (const Protocol& protocol : protocols) {
    if (protocol.watch == nullptr) continue;
    auto source = protocol.watch({loop, options, gateways.emplace_back(world, protocol.name),
                                  std::bind_front(&Screen::note, &screen), std::bind_front(&Screen::fail, &screen)});
    if (!source) return source.error();
    if (*source) sources.push_back(std::move(*source));
  }
  if (sources.empty()) return Error{"there is nothing to watch"};

  loop.run(options.duration ? io::now() + *options.duration : never);
  for (const auto& source : sources) {
    if (const auto finished = source->finish(); !finished) screen.fail(finished.error());
  }
  if (world.overflows() > 0) screen.note(fmt::format("only {} entities are followed at once", max_entities));
  return screen.finish();
}

}  // namespace flockwire::tools
