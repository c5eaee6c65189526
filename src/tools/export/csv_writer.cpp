#include "base/core/text.hpp"
#include "tools/calendar.hpp"
#include "tools/export/track_writer.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/format.h>

#include <array>

namespace flockwire::tools {
namespace {

std::string csv_cell(std::string_view raw) {
  std::string text = printable(raw);
  // A spreadsheet would run a cell that starts with one of these as a formula.
  if (trim(text).find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of(",\";") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

class CsvWriter final : public TrackWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {
    out_ << "time,id,x,y,z,qw,qx,qy,qz,lat_deg,lon_deg,alt_m,heading_deg,pitch_deg,roll_deg,vx,vy,vz,basis,protocol\n";
  }

  void write(Time frame, const Tracked& entity, const motion::Shown& shown) override {
    const auto& [position, attitude, velocity, rate] = shown.state;
    row_ = unix_seconds(frame) + ',' + csv_cell(entity.id);
    append({position.x, position.y, position.z}, 5);
    append({attitude.w, attitude.x, attitude.y, attitude.z}, 8);
    if (entity.on_globe) {
      const geo::Geodetic place = geo::to_geodetic(position);
      const geo::Euler angles = geo::to_euler(place, attitude);
      append({place.lat_deg, place.lon_deg}, 10);
      append({place.alt_m, angles.heading_deg, angles.pitch_deg, angles.roll_deg}, 5);
    } else {
      row_ += ",,,,,,";
    }
    append({velocity.x, velocity.y, velocity.z}, 4);
    constexpr std::array bases{"none", "interpolated", "predicted", "stale"};
    out_ << row_ << ',' << bases.at(static_cast<std::size_t>(shown.basis)) << ',' << entity.protocol << '\n';
  }

  bool needs_globe() const override { return false; }

 private:
  void append(std::initializer_list<double> values, int decimals) {
    for (const double value : values) fmt::format_to(std::back_inserter(row_), ",{:.{}f}", value, decimals);
  }

  std::ostream& out_;
  std::string row_;
};

}  // namespace

std::unique_ptr<TrackWriter> make_csv_writer(std::ostream& out) {
  return std::make_unique<CsvWriter>(out);
}

}  // namespace flockwire::tools
