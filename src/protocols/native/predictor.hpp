#pragma once

#include "protocols/native/straight_path.hpp"

#include <flockwire/native/client.hpp>

#include <deque>
#include <optional>

namespace flockwire::native {

/// Runs a client's character ahead of the server, and rolls it back when the server disagrees.
class CharacterPredictor {
 public:
  using Step = decltype(ClientOptions::step);

  /// Without `step`, the character is just what the server last said.
  explicit CharacterPredictor(Step step) : step_(std::move(step)) {}

  bool predicts(EntityId entity) const { return step_ && present_ && present_->entity == entity; }
  const Character* present() const { return present_ ? &*present_ : nullptr; }

  void advance(const Tick& tick, const Payload& input);
  /// Takes the server's word for the character after `tick`. True if that contradicted the prediction by more than
  /// `tolerance_m`, so that the later ticks were replayed. The change is faded in, unless it `teleported`.
  bool confirm(std::int64_t tick, const Character& truth, bool teleported, double tolerance_m);
  void drop_character() { present_.reset(); }

  /// What to draw at `stamp`, which is `fraction` of the way to the tick `coming`. The step is tried with the present
  /// input, so that the player sees it before any tick has used it.
  Kinematics show(Duration stamp, const Tick& coming, double fraction, const Payload& input);

 private:
  struct Record {
    Tick tick;
    Payload input;
    Character after;
  };

  Step step_;
  /// From the tick that the server last confirmed.
  std::deque<Record> records_;
  Character confirmed_;
  std::optional<Character> present_;
  Character preview_;
  ErrorFade fade_;
  std::optional<Duration> shown_;
};

}  // namespace flockwire::native
