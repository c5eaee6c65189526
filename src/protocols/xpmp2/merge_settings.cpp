#include "protocols/xpmp2/merge_settings.hpp"

#include <tuple>

namespace flockwire::xpmp2 {

Settings merge_settings(std::span<const RemoteSender* const> senders) {
  // The stock receiver compares the bytes in memory, low byte first.
  const auto rank = [](const RemoteSender& sender) {
    return std::tuple(sender.id.plugin_id & 0xff, sender.id.plugin_id >> 8, sender.address);
  };
  Settings merged;
  const RemoteSender* range_from = nullptr;
  for (const RemoteSender* sender : senders) {
    if (!sender->settings) continue;
    const Settings& own = *sender->settings;
    if (range_from == nullptr) merged = own;
    if (range_from == nullptr || rank(*sender) < rank(*range_from)) {
      range_from = sender;
      constexpr auto least_range_m = static_cast<float>(geo::metres_per_nautical_mile);
      merged.label_range_m = own.label_range_m > least_range_m ? own.label_range_m : least_range_m;
    }
    merged.log_level = std::min(merged.log_level, own.log_level);
    merged.cut_labels_at_visibility = merged.cut_labels_at_visibility && own.cut_labels_at_visibility;
    for (const auto flag : {&Settings::log_model_matching, &Settings::replace_datarefs, &Settings::replace_textures,
                            &Settings::map_layer, &Settings::map_labels, &Settings::holds_tcas}) {
      merged.*flag = merged.*flag || own.*flag;
    }
  }
  merged.name = {};
  return merged;
}

}  // namespace flockwire::xpmp2
