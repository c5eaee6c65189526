#include "protocols/xpmp2/preferences_path.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"

#include <algorithm>
#include <cstdlib>

namespace flockwire::xpmp2 {
namespace {

namespace fs = std::filesystem;

/// X-Plane's installer lists its installations, one to a line, in a place that depends on the system.
std::vector<fs::path> x_plane_folders() {
  constexpr std::pair<const char*, const char*> places[] = {
      {"HOME", ".x-plane"}, {"HOME", "Library/Preferences"}, {"LOCALAPPDATA", ""}};
  std::vector<fs::path> folders;
  for (const char* list : {"x-plane_install_12.txt", "x-plane_install_11.txt"}) {
    for (const auto& [variable, below] : places) {
      const char* root = std::getenv(variable);
      if (root == nullptr) continue;
      const auto content = read_text_file(fs::path(root) / below / list, 65536);
      if (!content) continue;
      for (const std::string_view line : split(*content, '\n')) {
        if (!trim(line).empty()) folders.emplace_back(trim(line));
      }
    }
  }
  return folders;
}

}  // namespace

bool is_x_plane_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(folder / "Output" / "preferences", ignored);
}

std::optional<fs::path> preferences_in(const fs::path& folder, std::string_view acronym) {
  const fs::path holder = is_x_plane_folder(folder) ? folder / "Output" / "preferences" : folder;
  std::string own_name = "XPMP2." + std::string(acronym) + ".prf";
  std::replace(own_name.begin(), own_name.end(), ' ', '_');
  for (const fs::path& file : {holder / own_name, holder / "XPMP2.prf"}) {
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) return file;
  }
  return std::nullopt;
}

std::optional<fs::path> find_preferences(std::string_view acronym) {
  if (auto here = preferences_in(".", acronym)) return here;
  for (const fs::path& folder : x_plane_folders()) {
    if (auto installed = preferences_in(folder, acronym)) return installed;
  }
  return std::nullopt;
}

}  // namespace flockwire::xpmp2
