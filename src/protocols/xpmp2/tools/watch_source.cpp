#include "protocols/xpmp2/tools/watch_source.hpp"
#include "protocols/xpmp2/mapping.hpp"
#include "protocols/xpmp2/tools/lan.hpp"

namespace flockwire::tools {
namespace {

class Xpmp2Source final : public WatchSource {
 public:
  Xpmp2Source(std::unique_ptr<Xpmp2Lan> lan, WatchSink& sink) : lan_(std::move(lan)), sink_(sink) {
    lan_->receiver.on_update([this](const xpmp2::RemoteAircraft& aircraft) { show(aircraft); });
    lan_->receiver.on_remove([this](const xpmp2::RemoteAircraft& aircraft) { sink_.remove(aircraft.local_id); });
  }

  Result<> finish() override {
    if (!heard_aircraft_) sink_.note("no aircraft were heard; check the interfaces above, and the firewall for UDP");
    return {};
  }

 private:
  void show(const xpmp2::RemoteAircraft& aircraft) {
    heard_aircraft_ = true;
    const xpmp2::Description& description = aircraft.reported.description;
    if (!description.visible) return sink_.remove(aircraft.local_id);
    identity_.name = description.label.view();
    identity_.model = description.model.short_id.view();
    identity_.type = description.type.view();
    identity_.airline = description.airline.view();
    sink_.update({.key = aircraft.local_id,
                  .id = std::to_string(aircraft.local_id),
                  .identity = identity_,
                  .state = aircraft.sample.state,
                  .sampled_at = aircraft.sampled_at,
                  .controls = xpmp2::to_controls(aircraft.reported)});
  }

  std::unique_ptr<Xpmp2Lan> lan_;
  WatchSink& sink_;
  world::Identity identity_;
  bool heard_aircraft_ = false;
};

}  // namespace

Result<std::unique_ptr<WatchSource>> open_xpmp2_source(io::EventLoop& loop, const WatchOptions& options,
                                                       WatchSink& sink) {
  if (!options.xpmp2) return std::unique_ptr<WatchSource>();
  auto lan = Xpmp2Lan::open(loop, {.interface_name = options.interface_name,
                                   .preferences = options.xpmp2_preferences,
                                   .say = [&sink](const std::string& line) { sink.note(line); }});
  if (!lan) return lan.error();
  return {std::make_unique<Xpmp2Source>(std::move(*lan), sink)};
}

}  // namespace flockwire::tools
