#pragma once

#include <flockwire/core/time.hpp>

#include <cstdint>
#include <deque>
#include <optional>

namespace flockwire::presenter {

/// The length of a simulator's frames when a whole number of them fits between two messages, as at 30 or 60 a second.
///
/// Its stamps are then evenly spaced whatever that number is. But a frame that runs late shifts all those after it,
/// and with them the *phase*: how long after its timer's tick the simulator sends. That can never reach a whole frame,
/// so the phases at which the stamps settle show the frame's length.
class SteadyFrames {
 public:
  /// `gap` is from one stamp to the next.
  void observe(Duration gap, Duration interval);

  /// Whether most gaps are even. If not, FrameRhythm applies.
  bool is_steady() const { return even_share_ > least_even_share; }
  /// Until the stamps have shown otherwise, it is that of 60 frames a second.
  Duration frame() const;
  /// While the stamps have not decided between 30 and 60 frames a second, this lies between the two by their odds,
  /// which makes the expected error least. It is frame() once they have.
  Duration expected_frame() const;
  /// How far that may be wrong.
  Duration uncertainty() const;

 private:
  static constexpr double least_even_share = 0.6;

  double chance_of_30_hz() const;

  double even_share_ = 1;
  int gaps_ = 0;
  /// In steps of the simulator's clock, from an arbitrary origin.
  std::int64_t phase_ = 0;
  int even_run_ = 0;
  /// The latest at which the stamps have settled. No two neighbours are equal.
  std::deque<std::int64_t> phases_;
  /// How often the stamps have left the last of those, and come back to it.
  std::int64_t hiccups_ = 0;
  std::optional<std::int64_t> frame_steps_;
  /// Of 30 frames a second to 60, while neither is ruled out.
  double odds_of_30_hz_ = 1;
};

}  // namespace flockwire::presenter
