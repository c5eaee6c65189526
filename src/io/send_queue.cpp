#include "io/send_queue.hpp"

#include <utility>

namespace flockwire::io {
namespace {

constexpr std::size_t batch_bytes = 128 * 1024;
/// Linux refuses more in one call.
constexpr std::size_t max_offloaded_segments = 64;
/// With more lanes than threads, a thread that has finished finds a free one.
constexpr std::size_t lanes_per_thread = 2;
/// Waking another thread costs about as much as sending a few runs.
constexpr std::size_t least_runs_to_share = 12;
/// What the caller leaves to each helper, so that none runs dry while the caller gathers more.
constexpr std::size_t batches_per_helper = 2;
/// Past this many batches for each thread, the caller waits for the helper that holds them up.
constexpr std::size_t most_batches_per_thread = 16;

}  // namespace

SendQueue::SendQueue(std::vector<std::unique_ptr<SocketBackend>> backends)
    : backends_(std::move(backends)),
      lanes_(backends_.size() == 1 ? 1 : lanes_per_thread * backends_.size()),
      offloads_(own_backend().offloads_segments()) {
  for (std::size_t i = 1; i < backends_.size(); ++i) helpers_.emplace_back([this, i] { help(*backends_[i]); });
}

void SendQueue::finish() {
  flush();
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  has_work_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
  helpers_.clear();
}

ByteView SendQueue::append(Batch& batch, ByteView datagram) {
  batch.bytes.reserve(batch_bytes);
  batch.bytes.insert(batch.bytes.end(), datagram.begin(), datagram.end());
  ++batch.datagrams;
  return batch.bytes;
}

bool SendQueue::extend_run(const Endpoint& to, ByteView datagram) {
  if (open_lane_ == nullptr || !offloads_) return false;
  Batch& batch = open_lane_->filling;
  SendRun& run = batch.runs.back();
  const std::size_t size = datagram.size();
  const bool fits = run.to == to && size > 0 && size <= run.segment_size && run.segments < max_offloaded_segments &&
                    run.bytes.size() == run.segments * run.segment_size && run.bytes.size() + size <= max_payload &&
                    batch.bytes.size() + size <= batch_bytes;
  if (!fits) return false;
  run.bytes = append(batch, datagram).last(run.bytes.size() + size);
  ++run.segments;
  return true;
}

void SendQueue::start_run(const Address& from, const Endpoint& to, ByteView datagram) {
  Lane& lane = lanes_[helpers_.empty() ? 0 : std::hash<Endpoint>{}(to) % lanes_.size()];
  Batch& batch = lane.filling;
  if (batch.runs.size() == SocketBackend::max_runs || batch.bytes.size() + datagram.size() > batch_bytes) flush();
  batch.runs.push_back({from, to, append(batch, datagram).last(datagram.size()), datagram.size()});
  ++unflushed_runs_;
  open_lane_ = &lane;
}

void SendQueue::count(Outcome& outcome, Batch& batch, std::size_t refused, const SocketBackend& backend) {
  outcome.sent += std::exchange(batch.datagrams, 0) - refused;
  outcome.refused += refused;
  outcome.offloads = outcome.offloads && backend.offloads_segments();
  batch.runs.clear();
  batch.bytes.clear();
}

void SendQueue::flush() {
  if (helpers_.empty()) {
    Batch& batch = lanes_.front().filling;
    if (batch.runs.empty()) return;
    count(seen_, batch, own_backend().send(batch.runs), own_backend());
  } else {
    share_with_helpers();
  }
  offloads_ = offloads_ && seen_.offloads;
  open_lane_ = nullptr;
  unflushed_runs_ = 0;
}

void SendQueue::share_with_helpers() {
  std::unique_lock lock(mutex_);
  const bool is_little = waiting_ == 0 && unflushed_runs_ < least_runs_to_share;
  for (Lane& lane : lanes_) {
    if (lane.filling.runs.empty()) continue;
    if (spare_.empty()) spare_.emplace_back();
    lane.waiting.push_back(std::exchange(lane.filling, std::move(spare_.back())));
    spare_.pop_back();
    ++waiting_;
  }
  if (!is_little && unflushed_runs_ > 0) has_work_.notify_all();
  // Whatever is left here is in a lane that a helper has, or a helper has been woken for it.
  const std::size_t left_to_helpers = is_little ? 0 : batches_per_helper * helpers_.size();
  while (waiting_ > left_to_helpers) {
    if (send_next(lock, own_backend())) continue;
    if (waiting_ <= most_batches_per_thread * backends_.size()) break;
    has_room_.wait(lock);
  }
  seen_ = outcome_;
}

bool SendQueue::send_next(std::unique_lock<std::mutex>& lock, SocketBackend& backend) {
  for (std::size_t tried = 0; tried < lanes_.size() && waiting_ > 0; ++tried) {
    Lane& lane = lanes_[next_lane_++ % lanes_.size()];
    if (lane.is_taken || lane.waiting.empty()) continue;
    Batch batch = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    --waiting_;
    lane.is_taken = true;
    lock.unlock();
    const std::size_t refused = backend.send(batch.runs);
    lock.lock();
    lane.is_taken = false;
    count(outcome_, batch, refused, backend);
    spare_.push_back(std::move(batch));
    // The caller may turn to other work now, and helpers may have gone to sleep while this lane was taken.
    if (!lane.waiting.empty()) has_work_.notify_one();
    has_room_.notify_one();
    return true;
  }
  return false;
}

void SendQueue::help(SocketBackend& backend) {
  std::unique_lock lock(mutex_);
  while (true) {
    if (send_next(lock, backend)) continue;
    if (is_ending_) return;
    has_work_.wait(lock);
  }
}

}  // namespace flockwire::io
