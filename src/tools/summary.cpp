#include "tools/summary.hpp"

#include "base/core/text.hpp"
#include "motion/link_meter.hpp"
#include "tools/calendar.hpp"

#include <flockwire/motion/clock_estimator.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <unordered_map>

namespace flockwire::tools {
namespace {

class Census final : public EntitySink {
 public:
  void count(const Scanner::Item& item) {
    item_ = &item;
    summary_.first = summary_.first.value_or(item.datagram.time);
    summary_.last = std::max(summary_.last, item.datagram.time);
    ++summary_.datagrams[item.protocol->name];
    item.dissector->observe(item.datagram, *this);
  }

  void update(const Sighting& sighting) override {
    key_.assign(item_->protocol->name).append(1, ' ').append(sighting.id);
    auto link = links_.find(key_);
    if (link == links_.end()) {
      summary_.entities_left_out = summary_.entities.size() == Summary::max_entities;
      if (summary_.entities_left_out) return;
      link = links_.emplace(key_, Link{summary_.entities.size()}).first;
      summary_.entities.push_back({item_->protocol, std::string(sighting.id), {}, {}, item_->datagram.time});
    }
    link->second.clock.observe(sighting.sample.stamp, item_->datagram.time);
    link->second.meter.observe(sighting.sample.stamp, sighting.interval);
    Summary::Entity& entity = summary_.entities[link->second.index];
    entity.label = sighting.label;
    entity.model = sighting.model;
    entity.last = item_->datagram.time;
    ++entity.updates;
  }

  void remove(std::string_view /*id*/) override {}

  Summary finish(std::uint64_t other_datagrams) {
    for (const auto& [key, link] : links_) {
      Summary::Entity& entity = summary_.entities[link.index];
      const double interval_s = to_seconds(link.meter.interval());
      entity.rate_hz = interval_s > 0 ? 1 / interval_s : 0;
      entity.loss =
          static_cast<double>(link.meter.lost()) / static_cast<double>(link.meter.lost() + link.meter.received());
      entity.jitter = link.clock.estimate().jitter;
      entity.drift_ppm = link.clock.estimate().drift_ppm;
    }
    summary_.other_datagrams = other_datagrams;
    return std::move(summary_);
  }

 private:
  struct Link {
    std::size_t index;
    motion::ClockEstimator clock;
    motion::LinkMeter meter;
  };

  Summary summary_;
  const Scanner::Item* item_ = nullptr;
  std::string key_;
  std::unordered_map<std::string, Link> links_;
};

}  // namespace

Summary summarise(Scanner& scanner) {
  Census census;
  while (const auto item = scanner.next()) census.count(*item);
  return census.finish(scanner.unrecognised());
}

void print_table(const Summary& summary, std::ostream& out) {
  if (!summary.first) return;
  out << fmt::format("{:.1f} s from {}\n", to_seconds(summary.last - *summary.first), iso_time(*summary.first));
  for (const auto& [protocol, count] : summary.datagrams) out << fmt::format("{} {} datagrams\n", count, protocol);
  if (summary.other_datagrams > 0) out << fmt::format("{} other UDP datagrams\n", summary.other_datagrams);
  if (summary.entities.empty()) return;
  out << fmt::format("\n{:<10} {:>8} {:>8} {:>8} {:>7} {:>6} {:>9} {:>9}  {}\n", "ID", "FROM s", "TO s", "UPDATES",
                     "RATE Hz", "LOSS %", "JITTER ms", "DRIFT ppm", "WHAT");
  for (const Summary::Entity& entity : summary.entities) {
    const std::string what = entity.label == entity.id ? entity.model : entity.label + ' ' + entity.model;
    out << fmt::format("{:<10} {:8.1f} {:8.1f} {:8} {:7.1f} {:6.1f} {:9.1f} {:+9.0f}  {}\n", printable(entity.id),
                       to_seconds(entity.first - *summary.first), to_seconds(entity.last - *summary.first),
                       entity.updates, entity.rate_hz, entity.loss * 100, to_seconds(entity.jitter) * 1e3,
                       entity.drift_ppm, printable(trim(what)));
  }
  if (summary.entities_left_out) out << fmt::format("Only the first {} entities are listed.\n", Summary::max_entities);
}

void print_json_lines(const Summary& summary, std::ostream& out) {
  for (const Summary::Entity& entity : summary.entities) {
    const Json line{{"protocol", entity.protocol->name},
                    {"id", entity.id},
                    {"label", entity.label},
                    {"model", entity.model},
                    {"first_time", to_seconds(entity.first.time_since_epoch())},
                    {"last_time", to_seconds(entity.last.time_since_epoch())},
                    {"updates", entity.updates},
                    {"rate_hz", entity.rate_hz},
                    {"loss", entity.loss},
                    {"jitter_s", to_seconds(entity.jitter)},
                    {"drift_ppm", entity.drift_ppm}};
    out << line.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
  }
}

}  // namespace flockwire::tools
