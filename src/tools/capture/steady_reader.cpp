#include "tools/capture/steady_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::capture {
namespace {

/// A doubtful time is compared with this many that follow it. A longer run of wrong times is a step of the clock.
constexpr std::size_t packets_ahead = 32;

}  // namespace

Datagram* SteadyReader::next() {
  if (ahead_.empty()) {
    current_ = reader_.next();
    if (!current_) return nullptr;
  } else {
    current_ = ahead_.front().release(current_bytes_);
    ahead_.pop_front();
  }
  recorded_ = current_->time;
  if (mends_) {
    const Time time = mended(current_->time);
    current_->time = std::min(time + shift_, latest_frame_time);
  }
  return &*current_;
}

Time SteadyReader::mended(Time recorded) {
  if (latest_ && std::chrono::abs(recorded - *latest_) <= usual_disorder) {
    latest_ = std::max(*latest_, recorded);
    return recorded;
  }
  read_ahead();
  if (is_wild(recorded)) {
    wild_.add(current_->frame);
    return stand_in(recorded);
  }
  if (latest_ && recorded < *latest_) {
    if (set_back_.count == 0) first_set_back_ = *latest_ - recorded;
    set_back_.add(current_->frame);
    shift_ = std::min(shift_ + (*latest_ - recorded) + usual_gap(), latest_frame_time.time_since_epoch());
  } else if (latest_ && std::chrono::abs(recorded - *latest_ - shift_) <= usual_disorder) {
    shift_ = {};  // The clock has been put right again.
  }
  latest_ = recorded;
  return recorded;
}

void SteadyReader::read_ahead() {
  // Reading on ends the life of the reader's bytes.
  current_ = StoredDatagram(*current_).release(current_bytes_);
  while (ahead_.size() < packets_ahead) {
    const auto datagram = reader_.next();
    if (!datagram) break;
    ahead_.emplace_back(*datagram);
  }
}

bool SteadyReader::is_wild(Time recorded) const {
  if (ahead_.empty()) return latest_ && (recorded < *latest_ || recorded - *latest_ > longest_pause);
  const Time earliest_in_order = latest_.value_or(Time{}) - usual_disorder;
  if (recorded < earliest_in_order) {
    // After a wild time the clock jumps to where it was. A clock that was set back gets there in small steps.
    Time before = recorded;
    for (const StoredDatagram& later : ahead_) {
      if (later.time() >= earliest_in_order) return later.time() - before > usual_disorder;
      before = later.time();
    }
    return false;
  }
  // One later packet that disagrees may itself be the wild one, so it takes two.
  const std::size_t enough = std::min<std::size_t>(2, ahead_.size());
  std::size_t earlier = 0;
  for (const StoredDatagram& later : ahead_) {
    if (later.time() >= earliest_in_order && later.time() < recorded - usual_disorder) ++earlier;
  }
  if (earlier >= enough) return true;
  // A first packet that stands alone, long before the others.
  return !latest_ && ahead_.size() > 1 && ahead_[0].time() - recorded > longest_pause &&
         std::chrono::abs(ahead_[1].time() - ahead_[0].time()) < longest_pause;
}

/// It errs on the late side, since a late packet is mere jitter, while an early one misleads about its sender's clock.
Time SteadyReader::stand_in(Time recorded) const {
  for (const StoredDatagram& later : ahead_) {
    if (std::chrono::abs(later.time() - latest_.value_or(later.time())) <= usual_disorder &&
        (latest_ || std::chrono::abs(later.time() - recorded) > usual_disorder)) {
      return later.time();
    }
  }
  return latest_.value_or(recorded) + usual_gap();
}

/// The longest ordinary gap between the coming packets, which is where a step of the clock most likely fell.
Duration SteadyReader::usual_gap() const {
  Duration longest{};
  for (std::size_t i = 1; i < ahead_.size(); ++i) {
    const Duration gap = ahead_[i].time() - ahead_[i - 1].time();
    if (gap <= usual_disorder) longest = std::max(longest, gap);
  }
  return longest > Duration{} ? longest : usual_disorder / 10;
}

std::vector<std::string> SteadyReader::warnings() const {
  std::vector<std::string> lines = reader_.warnings();
  const auto others = [](const Faults& faults) {
    return faults.count > 1 ? fmt::format(" (and {} more like it)", faults.count - 1) : "";
  };
  if (wild_.count > 0) {
    lines.push_back(fmt::format("packet {} has a time far from its neighbours', and was given theirs{}",
                                wild_.first_frame, others(wild_)));
  }
  if (set_back_.count > 0) {
    lines.push_back(
        fmt::format("the capture's clock goes back {:.1f} s at packet {}, so what follows was moved later{}",
                    to_seconds(first_set_back_), set_back_.first_frame, others(set_back_)));
  }
  return lines;
}

}  // namespace flockwire::capture
