#include "protocols/native/input_buffer.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::native {
namespace {

// Inputs for ticks further from the present than this are ignored, which bounds the buffer.
constexpr Duration oldest_input = std::chrono::seconds{1};
constexpr Duration earliest_input = std::chrono::seconds{2};
/// After this long, the character of a silent player stops rather than running on.
constexpr Duration longest_repeat = std::chrono::milliseconds{250};

}  // namespace

InputBuffer::InputBuffer(Peer::State& server, ClientId client)
    : server_(server), client_(client), seen_(server.ticks.due_at(server.to_stamp(server.now) - oldest_input)) {}

void InputBuffer::add(InputsFrame frame) {
  const TickClock& ticks = server_.ticks;
  const Duration now = server_.to_stamp(server_.now);
  const std::int64_t first = ticks.due_at(now - oldest_input);
  waiting_.erase(waiting_.begin(), waiting_.lower_bound(first));
  confirmed_tick_ = std::max(confirmed_tick_, frame.confirmed_tick);
  std::int64_t tick = frame.first_tick - 1;
  for (InputsFrame::Entry& entry : frame.entries) {
    ++tick;
    if (tick < first || tick > ticks.due_at(now + earliest_input) || seen_.insert(tick) != reliability::Seen::fresh)
      continue;
    newest_ = std::max(newest_.value_or(tick), tick);
    const Duration spare = tick * ticks.period - now;
    if (!tightest_ || spare < tightest_->spare) tightest_ = {tick, spare};
    if (entry.view) entry.view->client = client_;
    server_.observe({.from = client_, .tick = tick}, entry.payload);
    if (is_trusted_payload(entry.payload, server_.messages)) {
      count_drop(server_.counters.refused_changes);
    } else if (tick <= ticks.last()) {
      take_late(tick, entry);
    } else {
      waiting_[tick] = std::move(entry);
    }
  }
}

void InputBuffer::take_late(std::int64_t tick, const InputsFrame::Entry& entry) {
  Event& event = server_.events.push(Event::Kind::late_input);
  event.client = client_;
  event.tick = tick;
  event.view = entry.view;
  decode_payload(entry.payload, server_.messages, {}, event.payload);
  server_.events.count_payload(event);
  // It is a better guess for the next tick than the older one that is being repeated.
  if (tick <= input_tick_) return;
  adopt(tick, entry);
  input_.repeated = true;
}

void InputBuffer::adopt(std::int64_t tick, const InputsFrame::Entry& entry) {
  decode_payload(entry.payload, server_.messages, {}, input_.payload);
  input_.view = entry.view;
  input_tick_ = tick;
}

void InputBuffer::step(std::int64_t tick) {
  // The server has skipped the ticks of these.
  for (; !waiting_.empty() && waiting_.begin()->first < tick; waiting_.erase(waiting_.begin())) {
    take_late(waiting_.begin()->first, waiting_.begin()->second);
  }
  const auto own = waiting_.extract(tick);
  if (own) adopt(tick, own.mapped());
  input_.repeated = own.empty();
  has_input_ = input_tick_ && (tick - *input_tick_) * server_.ticks.period <= longest_repeat;
  if (input_tick_ && own.empty()) ++server_.counters.missed_inputs;
}

void InputBuffer::fill_in(ReportFrame& report) {
  report.newest_input = newest_;
  report.tightest = std::exchange(tightest_, std::nullopt);
}

}  // namespace flockwire::native
