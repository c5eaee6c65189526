#pragma once

#include <map>
#include <string>
#include <string_view>

namespace flockwire::xpmp2 {

/// Translates between ICAO type designators and FlightGear model paths, ignoring letter case.
class TypeTable {
 public:
  /// The default table. Its models all come with FlightGear's base package.
  TypeTable();

  /// LAN aircraft of this type are shown as this model. `type` may end in an operator, as in `A320/DLH`.
  void add_model(std::string_view type, std::string_view model_path);
  /// Pilots get this type if `name` is their model's path, or begins its file name or one of its folders.
  void add_type(std::string_view name, std::string_view type);

  /// By type and operator, by type, by a type with the same first three letters, and then the same for `fallback`.
  std::string_view model_for(std::string_view type, std::string_view airline, std::string_view fallback) const;
  /// Empty if nothing fits. What users added wins; then the file name before a folder, and the longest name.
  std::string_view type_for(std::string_view model_path) const;

 private:
  using Map = std::map<std::string, std::string, std::less<>>;

  Map models_;
  Map default_types_;
  Map added_types_;
};

}  // namespace flockwire::xpmp2
