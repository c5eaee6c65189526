#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace flockwire::xpmp2 {

bool is_x_plane_folder(const std::filesystem::path& folder);
/// The file that applies in a folder, or below it if that is X-Plane's.
std::optional<std::filesystem::path> preferences_in(const std::filesystem::path& folder, std::string_view acronym);
/// In the working directory, else in the newest installation of X-Plane that has one.
std::optional<std::filesystem::path> find_preferences(std::string_view acronym);

}  // namespace flockwire::xpmp2
