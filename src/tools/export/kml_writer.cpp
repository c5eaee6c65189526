// Writes tracks as KML, for Google Earth.

#include "base/core/text.hpp"
#include "tools/calendar.hpp"
#include "tools/export/track_writer.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <fmt/core.h>

#include <map>

namespace flockwire::tools {
namespace {

std::string xml_text(std::string_view raw) {
  static const std::map<char, std::string> entities{{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}};
  std::string text;
  for (const char letter : printable(raw))
    text += entities.contains(letter) ? entities.at(letter) : std::string{letter};
  return text;
}

/// A KML track lists all its times and then all its places, so each entity's are held until it vanishes. To bound
/// memory, a long capture's tracks are written in several pieces.
class KmlWriter final : public TrackWriter {
 public:
  explicit KmlWriter(std::ostream& out) : out_(out) {
    out_ << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<kml xmlns=\"http://www.opengis.net/kml/2.2\" "
            "xmlns:gx=\"http://www.google.com/kml/ext/2.2\">\n<Document>\n";
  }

  void write(Time frame, const Tracked& entity, const motion::Shown& shown) override {
    if (held_points_ >= max_held_points) {
      write_all();
      was_split_ = true;
    }
    ++held_points_;
    const geo::Geodetic place = geo::to_geodetic(shown.state.position_m);
    Piece& piece = pieces_[entity.serial];
    if (piece.points.empty()) piece = {entity.label, entity.model};
    piece.points.push_back({frame, place, geo::to_euler(place, shown.state.attitude)});
  }

  void vanish(const Tracked& entity) override {
    if (const auto gone = pieces_.extract(entity.serial)) write_piece(gone.mapped());
  }

  void finish() override {
    write_all();
    out_ << "</Document>\n</kml>\n";
  }

  std::optional<std::string> warning() const override {
    if (!was_split_) return std::nullopt;
    return fmt::format("the tracks are written in pieces, because at most {} points are held at once", max_held_points);
  }

 private:
  static constexpr std::size_t max_held_points = 200'000;

  struct Point {
    Time time;
    geo::Geodetic place;
    geo::Euler angles;
  };
  struct Piece {
    std::string label;
    std::string model;
    std::vector<Point> points;
  };

  void write_all() {
    for (const auto& [serial, piece] : pieces_) write_piece(piece);
    pieces_.clear();
  }

  void write_piece(const Piece& piece) {
    held_points_ -= piece.points.size();
    // Viewers read a description as HTML, so it is escaped twice.
    out_ << fmt::format(
        "<Placemark>\n<name>{}</name>\n<description>{}</description>\n<gx:Track>\n<altitudeMode>absolute</"
        "altitudeMode>\n",
        xml_text(piece.label), xml_text(xml_text(piece.model)));
    for (const Point& point : piece.points) out_ << "<when>" << iso_time(point.time) << "</when>\n";
    for (const auto& [time, place, angles] : piece.points) {
      out_ << fmt::format("<gx:coord>{:.8f} {:.8f} {:.3f}</gx:coord>\n", place.lon_deg, place.lat_deg, place.alt_m);
    }
    for (const auto& [time, place, angles] : piece.points) {
      // KML's tilt is positive nose down, and its roll positive to the left.
      out_ << fmt::format("<gx:angles>{:.2f} {:.2f} {:.2f}</gx:angles>\n", angles.heading_deg, -angles.pitch_deg,
                          -angles.roll_deg);
    }
    out_ << "</gx:Track>\n</Placemark>\n";
  }

  std::ostream& out_;
  std::map<std::uint64_t, Piece> pieces_;
  std::size_t held_points_ = 0;
  bool was_split_ = false;
};

}  // namespace

std::unique_ptr<TrackWriter> make_kml_writer(std::ostream& out) {
  return std::make_unique<KmlWriter>(out);
}

}  // namespace flockwire::tools
