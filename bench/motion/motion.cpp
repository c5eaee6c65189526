// The cost of following many entities: 10 Hz senders with jitter, drawn at 60 Hz.

#include "../support/allocations.hpp"
#include "base/core/random.hpp"

#include <flockwire/motion/follower.hpp>

#include <benchmark/benchmark.h>

namespace flockwire::motion {
namespace {

class Sky {
 public:
  Sky(std::size_t entities, Duration lead) : followers_(entities) {
    for (Follower& follower : followers_) follower.set_lead(lead);
  }

  /// A weaving turn with some turbulence, so that every sample brings a correction to fade.
  void prepare_frame() {
    const double t = static_cast<double>(++frame_) / 60;
    now_ = Time{from_seconds(t)};
    arrivals_.clear();
    for (std::size_t index = frame_ % 6; index < followers_.size(); index += 6) {
      const double sent = t - random_.exponential(0.004);
      const double angle = 0.1 * sent + static_cast<double>(index);
      const Quat heading = geo::from_rotation_vector({0, 0, angle});
      const Kinematics state{heading * Vec3{0, -2000, std::sin(3 * sent)},
                             heading * geo::from_rotation_vector({0.3 * std::sin(sent), 0, 0}),
                             heading * Vec3{200, 0, 3 * std::cos(3 * sent)},
                             {0.3 * std::cos(sent), 0, 0.1}};
      arrivals_.emplace_back(index, Sample{from_seconds(sent), state});
    }
  }

  void receive() {
    for (const auto& [index, sample] : arrivals_) followers_[index].receive(sample, now_);
  }

  void show() {
    for (Follower& follower : followers_) benchmark::DoNotOptimize(follower.show(now_));
  }

 private:
  std::vector<Follower> followers_;
  std::vector<std::pair<std::size_t, Sample>> arrivals_;
  Random random_{1};
  std::size_t frame_ = 0;
  Time now_{};
};

void follow(benchmark::State& state, Duration lead) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t entities = 10'000;
  Sky sky(entities, lead);
  Duration receiving{};
  Duration showing{};
  std::size_t allocated = 0;
  for ([[maybe_unused]] auto frame : state) {
    sky.prepare_frame();
    const std::size_t allocations_before = flockwire::bench::allocations();
    const auto start = Clock::now();
    sky.receive();
    const auto received = Clock::now();
    sky.show();
    showing += Clock::now() - received;
    receiving += received - start;
    allocated += flockwire::bench::allocations() - allocations_before;
  }
  const auto per_entity_frame = [&](Duration total) {
    return static_cast<double>(total.count()) / entities / static_cast<double>(state.iterations());
  };
  state.counters["show_ns"] = per_entity_frame(showing);
  state.counters["with_receive_ns"] = per_entity_frame(showing + receiving);
  state.counters["allocations"] = static_cast<double>(allocated);
}

constexpr int one_minute_of_frames = 3600;
BENCHMARK_CAPTURE(follow, present, std::chrono::milliseconds{60})
    ->Iterations(one_minute_of_frames)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(follow, past, std::chrono::milliseconds{-200})
    ->Iterations(one_minute_of_frames)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace flockwire::motion

BENCHMARK_MAIN();
