#include "protocols/xpmp2/tools/watch_source.hpp"
#include "protocols/xpmp2/mapping.hpp"
#include "protocols/xpmp2/tools/lan.hpp"

namespace flockwire::tools {
namespace {

class Xpmp2Source final : public WatchSource {
 public:
  Xpmp2Source(std::unique_ptr<Xpmp2Lan> lan, const WatchContext& context) : lan_(std::move(lan)), context_(context) {
    lan_->receiver.on_update([this](const xpmp2::RemoteAircraft& aircraft) { show(aircraft); });
    lan_->receiver.on_remove(
        [this](const xpmp2::RemoteAircraft& aircraft) { context_.gateway.withdraw(aircraft.local_id); });
  }

  Result<> finish() override {
    if (!heard_aircraft_) context_.note("no aircraft were heard; check the interfaces above, and the firewall for UDP");
    if (const std::uint64_t refused = lan_->receiver.counters().over_limit; refused > 0) {
      context_.note(std::to_string(refused) + ' ' + over_limit_warning({}));
    }
    return {};
  }

 private:
  void show(const xpmp2::RemoteAircraft& aircraft) {
    heard_aircraft_ = true;
    const xpmp2::Description& description = aircraft.reported.description;
    if (!description.visible) return context_.gateway.withdraw(aircraft.local_id);
    context_.gateway.publish(aircraft.local_id,
                             {.name = description.label.view(),
                              .model = description.model.short_id.view(),
                              .type = description.type.view(),
                              .airline = description.airline.view(),
                              .handle = std::to_string(aircraft.local_id)},
                             xpmp2::to_update(aircraft), aircraft.heard_at);
  }

  std::unique_ptr<Xpmp2Lan> lan_;
  WatchContext context_;
  bool heard_aircraft_ = false;
};

}  // namespace

Result<std::unique_ptr<WatchSource>> open_xpmp2_source(const WatchContext& context) {
  const WatchOptions& options = context.options;
  if (!options.xpmp2) return std::unique_ptr<WatchSource>();
  auto lan = Xpmp2Lan::open(
      context.loop,
      {.interface_name = options.interface_name, .preferences = options.xpmp2_preferences, .say = context.note});
  if (!lan) return lan.error();
  return {std::make_unique<Xpmp2Source>(std::move(*lan), context)};
}

}  // namespace flockwire::tools
