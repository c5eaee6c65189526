#include <flockwire/xpmp2/model_matching.hpp>

#include <algorithm>

namespace flockwire::xpmp2 {

std::optional<std::size_t> match_model(const Description& wanted, const Settings& settings, const ModelFinder& find) {
  if (const std::string_view short_id = wanted.model.short_id.view(); !short_id.empty()) {
    if (const auto found = find({.short_id = short_id, .package_hash = wanted.model.package_hash})) return found;
    if (const auto found = find({.short_id = short_id})) return found;
  }
  const std::string_view airline = wanted.airline.view();
  for (const std::string_view type : {wanted.type.view(), settings.fallback_type.view()}) {
    if (type.empty()) continue;
    if (const auto found = airline.empty() ? std::nullopt : find({.type = type, .airline = airline})) return found;
    if (const auto found = find({.type = type})) return found;
  }
  return std::nullopt;
}

ModelFinder find_among(std::vector<InstalledModel> models) {
  return [models = std::move(models)](const ModelQuery& query) -> std::optional<std::size_t> {
    const auto found = std::find_if(models.begin(), models.end(), [&](const InstalledModel& model) {
      return (query.type.empty() || model.type == query.type) &&
             (query.airline.empty() || model.airline == query.airline) &&
             short_model_id(model.id).starts_with(query.short_id) &&
             (!query.package_hash || package_hash(model.package) == query.package_hash);
    });
    if (found == models.end()) return std::nullopt;
    return static_cast<std::size_t>(found - models.begin());
  };
}

}  // namespace flockwire::xpmp2
