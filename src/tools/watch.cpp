#include "tools/watch.hpp"

#include "base/core/text.hpp"
#include "io/console.hpp"
#include "tools/state_fields.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <list>
#include <map>

namespace flockwire::tools {
namespace {

using namespace std::chrono_literals;

/// Everything that the sources have in common: the output, and how the command ends.
class Screen {
 public:
  Screen(io::EventLoop& loop, bool jsonl) : loop_(loop), jsonl_(jsonl), timer_(loop, [this] { refresh(); }) {
    timer_.set(io::now() + (jsonl ? 0s : table_interval));
  }

  void update(std::string_view protocol, const WatchedUpdate& update) {
    if (jsonl_) return print_line(protocol, update);
    Row& row = rows_[{protocol, update.key}];
    row = {std::string(update.id), update.identity.type.empty() ? update.identity.model : update.identity.type,
           update.state,           update.sampled_at,
           update.on_globe,        row.updates + 1};
    if (update.identity.name != update.id && !update.identity.name.empty()) row.model += "  " + update.identity.name;
  }

  void remove(std::string_view protocol, std::uint64_t key) { rows_.erase({protocol, key}); }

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
  struct Row {
    std::string id;
    std::string model;
    Kinematics state;
    Time sampled_at{};
    bool on_globe = true;
    std::uint64_t updates = 0;
  };

  static constexpr Duration table_interval = 1s;
  static constexpr Duration flush_interval = 20ms;

  void refresh() {
    if (!jsonl_) print_table();
    if (std::fflush(stdout) != 0) return fail({"cannot write to standard output"});
    timer_.set(io::now() + (jsonl_ ? flush_interval : table_interval));
  }

  static void print_line(std::string_view protocol, const WatchedUpdate& update) {
    JsonLine line;
    line.text("id", update.id);
    line.text("protocol", protocol);
    line.whole("entity", update.key);
    line.number("time", to_seconds(update.sampled_at.time_since_epoch()), 6);
    line.number("age_s", to_seconds(io::now() - update.sampled_at), 6);
    add_state_fields(line, update.identity, update.state, update.controls, update.on_globe);
    const std::string_view text = line.finish();
    std::fwrite(text.data(), 1, text.size(), stdout);
  }

  static std::string place_cells(const Row& row) {
    const Vec3& at = row.state.position_m;
    if (!row.on_globe) return fmt::format("{:11.2f} {:11.2f} {:9.2f} {:>7}", at.x, at.y, at.z, "-");
    const geo::Geodetic place = geo::to_geodetic(at);
    return fmt::format("{:11.6f} {:11.6f} {:9.1f} {:7.1f}", place.lat_deg, place.lon_deg, place.alt_m,
                       geo::to_euler(place, row.state.attitude).heading_deg);
  }

  void print_table() {
    const Time now = printed_at_ = io::now();
    std::multimap<std::string, const Row*> by_id;
    std::size_t width = 8;
    bool on_globe = true;
    for (const auto& entry : rows_) {
      width = std::max(width, by_id.emplace(printable(entry.second.id), &entry.second)->first.size());
      on_globe = on_globe && entry.second.on_globe;
    }
    std::vector lines{fmt::format("{:{}} {:>11} {:>11} {:>9} {:>7} {:>9} {:>7} {:>7}  {}", "ID", width,
                                  on_globe ? "LAT_DEG" : "X_M", on_globe ? "LON_DEG" : "Y_M",
                                  on_globe ? "ALT_M" : "Z_M", "HDG_DEG", "SPEED_MPS", "AGE_S", "UPDATES", "MODEL")};
    for (const auto& [id, row] : by_id) {
      lines.push_back(fmt::format("{:{}} {} {:9.1f} {:7.2f} {:7}  {}", id, width, place_cells(*row),
                                  glm::length(row->state.velocity_mps), to_seconds(now - row->sampled_at), row->updates,
                                  printable(row->model)));
    }
    if (panel_.visible()) return panel_.draw(lines);
    for (const std::string& line : lines) std::puts(line.c_str());
    std::puts("");
  }

  io::EventLoop& loop_;
  bool jsonl_;
  io::Timer timer_;
  io::LivePanel panel_{stdout};
  std::map<std::pair<std::string_view, std::uint64_t>, Row> rows_;
  Time printed_at_{};
  Result<> outcome_;
};

class Feed final : public WatchSink {
 public:
  Feed(Screen& screen, std::string_view protocol) : screen_(screen), protocol_(protocol) {}

  void update(const WatchedUpdate& update) override { screen_.update(protocol_, update); }
  void remove(std::uint64_t key) override { screen_.remove(protocol_, key); }
  void note(std::string_view text) override { screen_.note(text); }
  void fail(const Error& error) override { screen_.fail(error); }

  std::unique_ptr<WatchSource> source;

 private:
  Screen& screen_;
  std::string_view protocol_;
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
  Screen screen(loop, options.jsonl);
  std::list<Feed> feeds;
  for (const Protocol& protocol : protocols) {
    if (protocol.watch == nullptr) continue;
    auto source = protocol.watch(loop, options, feeds.emplace_back(screen, protocol.name));
    if (!source) return source.error();
    feeds.back().source = std::move(*source);
    if (!feeds.back().source) feeds.pop_back();
  }
  if (feeds.empty()) return Error{"there is nothing to watch"};
  loop.run(options.duration ? io::now() + *options.duration : never);
  for (const Feed& feed : feeds) {
    if (const auto finished = feed.source->finish(); !finished) screen.fail(finished.error());
  }
  return screen.finish();
}

}  // namespace flockwire::tools
