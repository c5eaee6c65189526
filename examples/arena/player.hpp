#pragma once

#include "rules.hpp"

#include <random>
#include <string>
#include <vector>

namespace arena {

/// A client. It predicts its own fighter, and sees the others in the recent past.
class Player {
 public:
  struct Tracer {
    Vec3 from_m;
    Vec3 to_m;
    Time until;
  };

  Player(const Endpoint& server, const std::string& name, unsigned seed);

  /// Acts on the controls, which answer what the last frame showed, and takes the view for this frame.
  void frame(Move controls, Time now);
  /// The controls that a bot would choose: it strafes at random, and aims at the nearest fighter that it sees.
  Move autopilot(Time now);
  /// Where its own fighter is drawn.
  std::optional<Vec3> place_m();
  /// As the server has counted them.
  unsigned confirmed_hits() const;

  native::Client client;
  native::View view;
  std::vector<Tracer> tracers;
  /// As this client saw them.
  unsigned seen_hits = 0;

 private:
  std::minstd_rand random_;
  Move plan_;
  Time replan_at_{};
  /// A click must last until a tick has taken it, as frames can come faster than ticks.
  bool trigger_ = false;
};

}  // namespace arena
