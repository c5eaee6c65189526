#include <flockwire/world/entity.hpp>

#include <flockwire/motion/timeline.hpp>

namespace flockwire::world {

Controls blend(const Controls& from, const Controls& to, double fraction) {
  Controls result = fraction < 1 ? from : to;
  for (const auto part : {&Controls::gear, &Controls::flaps, &Controls::slats, &Controls::spoilers,
                          &Controls::speed_brake, &Controls::thrust, &Controls::engine_rpm}) {
    result.*part = motion::blend(from.*part, to.*part, fraction);
  }
  return result;
}

}  // namespace flockwire::world
