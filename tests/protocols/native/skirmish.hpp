#pragma once

// A game of strafing runners who shoot at each other, in virtual time. The tests and the benchmark both play it.

#include "base/core/random.hpp"
#include "protocols/native/rig.hpp"

#include <flockwire/wire/bytes.hpp>

#include <cmath>
#include <map>
#include <memory>
#include <numbers>

namespace flockwire::test {

/// Which of eight ways to run, or none, and where the player is looking.
struct Stick {
  static constexpr std::uint8_t still = 8;
  static constexpr double speed_mps = 7;

  std::uint8_t way = still;
  std::uint16_t aim = 0;

  native::Payload pack() const {
    return {.bytes = {way, static_cast<std::uint8_t>(aim >> 8), static_cast<std::uint8_t>(aim)}};
  }
  static Stick from(const native::Payload& payload) {
    wire::ByteReader in(payload.bytes);
    const Stick stick{in.u8(), in.be<std::uint16_t>()};
    return in.ok() ? stick : Stick{};
  }

  /// The runner turns on the spot, which is the hardest case for drawing and for rewinding.
  void move(Kinematics& body, double seconds) const {
    const double angle_rad = way * std::numbers::pi / 4;
    body.velocity_mps = way == still ? Vec3{0} : speed_mps * Vec3{std::cos(angle_rad), std::sin(angle_rad), 0};
    body.position_m += body.velocity_mps * seconds;
    body.attitude = geo::from_rotation_vector({0, 0, aim * 2 * std::numbers::pi / 65536});
  }
};

inline void step_runner(native::Character& runner, const native::Payload& input, const native::Tick& tick) {
  Stick::from(input).move(runner.state, tick.length_s);
}

/// The server's part: a character for each client, moved by its inputs.
struct Referee {
  struct Runner {
    native::EntityId entity{};
    Kinematics body;
  };

  void enter(native::Server& server, native::ClientId client, Time now) {
    const Kinematics body =
        at(3.0 * static_cast<double>(runners.size() % 8), 3.0 * std::floor(static_cast<double>(runners.size()) / 8));
    runners[client] = {must(server.spawn({"runner"}, body, now)), body};
    must(server.set_character(client, runners[client].entity));
  }

  void step(native::Server& server, const native::Tick& tick) {
    for (auto& [client, runner] : runners) {
      const native::Input* input = server.input(client);
      (input != nullptr ? Stick::from(input->payload) : Stick{}).move(runner.body, tick.length_s);
      must(server.update(runner.entity, runner.body, tick.time));
    }
  }

  std::map<native::ClientId, Runner> runners;
};

/// A player who never stands still: it reverses or swerves about every 0.4 s, and moves its aim in every frame.
struct Strafer {
  explicit Strafer(std::uint64_t seed) : random(seed) {}

  Stick next(double frame_s) {
    constexpr double mean_run_s = 0.4;
    if (random.chance(frame_s / mean_run_s)) {
      stick.way = static_cast<std::uint8_t>((stick.way + (random.chance(0.5) ? 4 : 1 + random.below(7))) % 8);
      turn = static_cast<int>(random.uniform(-600, 600));
    }
    stick.aim = static_cast<std::uint16_t>(stick.aim + turn + static_cast<int>(random.below(100)));
    return stick;
  }

  Random random;
  Stick stick{.way = 0};
  int turn = 0;
};

inline native::ServerOptions skirmish_options() {
  return {.rate_hz = 30, .tick_hz = 60, .max_rewind = 1s};
}

struct SkirmishScore {
  /// Each shot is judged twice: as if aimed 10 cm inside the edge of what was drawn, and 10 cm outside it.
  std::uint64_t fired = 0;
  std::uint64_t inside_hits = 0;
  std::uint64_t outside_misses = 0;
  /// Those that would have hit if judged by the server's own history at the moment of the view.
  std::uint64_t inside_hits_by_time = 0;
  std::uint64_t ticks = 0;
  std::uint64_t corrections = 0;
  /// Frames in which the stick was moved, and those of them in which that changed what was drawn.
  std::uint64_t presses = 0;
  std::uint64_t presses_shown = 0;
  std::uint64_t frames = 0;
  double view_lag_s = 0;
  double input_lead_s = 0;
};

/// Two strafers shoot at each other with every tick's input, from a random side.
class Duel {
 public:
  Duel(const io::LinkProfile& link, std::uint64_t seed, SkirmishScore& score)
      : rig_(skirmish_options(), link, seed), random_(seed), score_(score) {
    for (std::uint64_t i = 0; i < 2; ++i) {
      Player& player = rig_.join({.step = step_runner});
      referee_.enter(rig_.server, player.id(), rig_.now());
      sides_.push_back({player, Strafer(mix_bits(2 * seed + i))});
    }
  }

  /// Frames come about `frame_hz` times a second, unevenly, and the server looks for ticks as often.
  void play(Duration span, double frame_hz) {
    constexpr Duration last_shots = 1500ms;
    for (const Time end = rig_.now() + span; rig_.now() < end + last_shots;) {
      const double frame_s = random_.uniform(0.8, 1.2) / frame_hz;
      rig_.run(from_seconds(frame_s));
      serve();
      for (std::size_t i = 0; i < 2; ++i)
        frame(sides_[i], referee_.runners[sides_[1 - i].player.id()].entity, frame_s, rig_.now() < end);
    }
    for (const Side& side : sides_) score_.corrections += side.player.counters().corrections;
  }

 private:
  static constexpr double margin_m = 0.1;

  /// The target as it was drawn, and the direction across the line of fire towards the edge that was aimed at.
  struct Shot {
    native::EntityId target{};
    Vec3 drawn_m{0};
    Vec3 across{0};
  };
  struct Side {
    Player& player;
    Strafer strafer;
    std::map<std::int64_t, Shot> shots{};
  };

  void frame(Side& side, native::EntityId target, double frame_s, bool shoots) {
    Player& player = side.player;
    const Time now = rig_.now(player);
    const native::View view = player.view(now);
    const auto drawn = player.pose_in(view, target);
    const native::EntityId own = referee_.runners[player.id()].entity;
    const std::uint8_t former_way = side.strafer.stick.way;
    const Stick stick = side.strafer.next(frame_s);
    must(player.set_input(stick.pack()));
    while (const auto tick = player.next_tick(now)) {
      ++score_.ticks;
      score_.input_lead_s += to_seconds(tick->time - now);
      const double angle_rad = random_.uniform(0, 2 * std::numbers::pi);
      if (!drawn || !shoots) continue;
      side.shots[tick->number] = {target, drawn->position_m, {std::cos(angle_rad), std::sin(angle_rad), 0}};
      ++score_.fired;
    }
    ++score_.frames;
    score_.view_lag_s += to_seconds(rig_.now().time_since_epoch() - view.stamp);
    const auto with_press = player.pose_in(view, own);
    if (stick.way == former_way || player.character() == nullptr || !with_press) return;
    // If a tick has used the press, the character runs the new way. If not, the pose must differ from that without it.
    Kinematics pressed;
    stick.move(pressed, 0);
    must(player.set_input(Stick{former_way, stick.aim}.pack()));
    const bool previewed = player.pose_in(view, own).value().position_m != with_press->position_m;
    must(player.set_input(stick.pack()));
    ++score_.presses;
    if (previewed || player.character()->state.velocity_mps == pressed.velocity_mps) ++score_.presses_shown;
  }

  void serve() {
    for (const native::Event& late : take_events(rig_.server, native::Event::Kind::late_input))
      judge(late.tick, late.view);
    while (const auto tick = rig_.server.next_tick(rig_.now())) {
      referee_.step(rig_.server, *tick);
      for (const Side& side : sides_) {
        const native::Input* input = rig_.server.input(side.player.id());
        if (input != nullptr && !input->repeated) judge(tick->number, input->view);
      }
    }
  }

  void judge(std::int64_t tick, const std::optional<native::View>& view) {
    if (!view) return;
    const auto shot = sides_[sides_[0].player.id() == view->client ? 0 : 1].shots.extract(tick);
    if (!shot) return;
    constexpr double radius_m = 0.4;
    const auto hits = [&](const std::optional<Kinematics>& pose, double from_centre_m) {
      const Shot& aim = shot.mapped();
      return pose && std::abs(glm::dot(aim.drawn_m - pose->position_m, aim.across) + from_centre_m) <= radius_m;
    };
    const auto rewound = rig_.server.pose_in(*view, shot.mapped().target);
    if (hits(rewound, radius_m - margin_m)) ++score_.inside_hits;
    if (!hits(rewound, radius_m + margin_m)) ++score_.outside_misses;
    if (hits(rig_.server.pose_at(shot.mapped().target, Time{view->stamp}), radius_m - margin_m))
      ++score_.inside_hits_by_time;
  }

  Rig rig_;
  Random random_;
  Referee referee_;
  std::vector<Side> sides_;
  SkirmishScore& score_;
};

}  // namespace flockwire::test
