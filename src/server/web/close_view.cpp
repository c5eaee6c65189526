#include "server/web/close_view.hpp"

#include "server/demo_flight.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace flockwire::server::web {
namespace {

constexpr Duration frame_interval = std::chrono::milliseconds{25};
constexpr std::uint64_t frames_per_message = 4;
constexpr Duration message_interval = frame_interval * frames_per_message;
constexpr std::size_t frames_kept = 80;
/// This much is flown in virtual time before the first frame is shown, as if the viewer had joined a while ago.
constexpr Duration warm_up = std::chrono::seconds{15};

}  // namespace

const io::LinkProfile CloseView::link{
    .delay = std::chrono::milliseconds{120}, .jitter = std::chrono::milliseconds{20}, .loss = 0.05, .burst = 2};

void CloseView::restart(Time time) {
  time_ = time;
  receivers_.clear();
  for (int index = 0; index < demo_aircraft; ++index) {
    Receiver& receiver = receivers_.emplace_back(
        Receiver{io::SimulatedLink(link, receivers_.size()), motion::Follower(), motion::Follower()});
    receiver.uncompensated.set_lead(-message_interval);
    receiver.tracked.set_lead(link.delay);
  }
}

void CloseView::step() {
  time_ += frame_interval;
  const bool sends = steps_++ % frames_per_message == 0;
  Frame& frame = frames_.emplace_back(Frame{time_});
  for (Receiver& receiver : receivers_) {
    const int index = static_cast<int>(frame.aircraft.size());
    const Kinematics truth = demo_flight(index, time_);
    // The path is a function of time, so a message need only carry its stamp.
    using Stamp = std::array<std::uint8_t, sizeof(Time)>;
    if (sends) receiver.path.send(std::bit_cast<Stamp>(time_), time_);
    for (Time arrival = receiver.path.next_arrival(); arrival <= time_; arrival = receiver.path.next_arrival()) {
      Stamp stamp{};
      std::ranges::copy(receiver.path.receive(arrival).value_or(Bytes{}), stamp.begin());
      const auto sent = std::bit_cast<Time>(stamp);
      const motion::Sample sample{sent.time_since_epoch(), demo_flight(index, sent)};
      receiver.uncompensated.receive(sample, arrival);
      receiver.tracked.receive(sample, arrival);
    }
    frame.aircraft.push_back({truth, receiver.uncompensated.show(time_).state, receiver.tracked.show(time_).state});
  }
  if (frames_.size() > frames_kept) frames_.pop_front();
}

const std::deque<CloseView::Frame>& CloseView::frames_until(Time now) {
  if (receivers_.empty() || now - time_ > warm_up) restart(now - warm_up);
  while (time_ + frame_interval <= now) step();
  return frames_;
}

}  // namespace flockwire::server::web
