#pragma once

// Chooses which of the installed CSL models to draw for a remote aircraft.

#include <flockwire/xpmp2/codec.hpp>

#include <functional>
#include <optional>

namespace flockwire::xpmp2 {

/// One attempt at finding a model. Empty fields fit anything.
struct ModelQuery {
  /// Fits a model whose short id starts with it, since the wire cuts long ones.
  std::string_view short_id;
  std::optional<std::uint16_t> package_hash;
  std::string_view type;
  std::string_view airline;
};

/// Gives the program's own number for a model that fits, if it has one.
using ModelFinder = std::function<std::optional<std::size_t>(const ModelQuery&)>;

/// Asks for ever less until `find` answers: the sender's model in its package, then in any; type and operator; type;
/// the fallback type with the operator; the fallback type.
std::optional<std::size_t> match_model(const Description& wanted, const Settings& settings, const ModelFinder& find);

struct InstalledModel {
  /// The package's EXPORT_NAME.
  std::string package;
  /// What follows OBJ8_AIRCRAFT.
  std::string id;
  std::string type;
  std::string airline;
};

/// A finder that answers with the index of the first of `models` that fits.
ModelFinder find_among(std::vector<InstalledModel> models);

}  // namespace flockwire::xpmp2
