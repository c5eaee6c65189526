#pragma once

// XPMP2.prf, the settings file that all XPMP2 plugins of an X-Plane installation share.

#include <flockwire/xpmp2/sender.hpp>

#include <filesystem>

namespace flockwire::xpmp2 {

enum class Switch : std::uint8_t { automatic, on, off };

/// `on`, `off` or `auto`, in any letter case.
std::optional<Switch> parse_switch(std::string_view word);

constexpr bool is_on(Switch choice, bool if_automatic) {
  return choice == Switch::automatic ? if_automatic : choice == Switch::on;
}

/// The content of XPMP2.prf.
struct Preferences {
  std::uint8_t log_level = 1;
  std::string fallback_type = "A320";
  std::string ground_vehicle_type = "ZZZC";
  Switch draw_labels = Switch::automatic;
  Switch tcas_control = Switch::automatic;
  /// Whether to send. It has no say over receiving.
  Switch remote_support = Switch::automatic;
  Endpoint group = default_group;
  std::string interface_name;
  int hops = 8;
  /// The longest message that stock receivers with this file can take.
  std::size_t buffer_bytes = 8192;
  int rate_hz = 5;

  /// The file that was read; empty for the defaults.
  std::string source;
  /// A sentence for each line that was not understood, and so left its default in place. At most 20.
  std::vector<std::string> warnings;

  SenderOptions sender_options() const;
};

/// `source` names the file in warnings.
Preferences parse_preferences(std::string_view content, std::string_view source = "XPMP2.prf");

/// `path` is the file, the folder that holds it, or X-Plane's own folder. In a folder, `XPMP2.<acronym>.prf` is read
/// instead of `XPMP2.prf` if it is there, and an X-Plane folder with neither gives the defaults. At most 1 MiB.
/// An empty `path` looks in the working directory, then in the folders that X-Plane's installer has noted.
Result<Preferences> read_preferences(const std::filesystem::path& path, std::string_view acronym = "flockwire");

}  // namespace flockwire::xpmp2
