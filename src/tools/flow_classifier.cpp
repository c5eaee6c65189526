#include "tools/flow_classifier.hpp"

#include "base/reliability/sequence.hpp"

#include <algorithm>
#include <cstdlib>

namespace flockwire::tools {
namespace {

// What one datagram adds to its flow's score.
constexpr int likely_points = 2;
constexpr int in_sequence_points = 1;
constexpr int misfit_points = -4;
/// Three whole messages in sequence reach this, or four without numbers.
constexpr int proven_score = 8;
/// Other traffic sinks no lower, so that a flow whose ports are used again for one of our protocols can recover.
constexpr int lowest_score = -32;

/// This allows for loss and reordering. It is under 256, the least step that RTP's counter makes when it is read from
/// the wrong bytes.
constexpr reliability::Serial longest_sequence_step = 200;

/// Every protocol sends a message that can be checked to the byte within this time, such as a ping.
constexpr Duration patience = std::chrono::seconds{30};
constexpr std::size_t max_waiting_datagrams = 16384;
constexpr std::size_t max_waiting_bytes = 8 << 20;
/// A flow that is forgotten is judged afresh, so this limit loses nothing.
constexpr std::size_t max_flows = 65536;

/// Name lookups and their like make a flow for each question, and among so many some fit by chance.
bool is_service_port(std::uint16_t port) {
  constexpr std::uint16_t first_user_port = 1024;
  constexpr std::uint16_t multicast_dns = 5353;
  constexpr std::uint16_t llmnr = 5355;
  return port < first_user_port || port == multicast_dns || port == llmnr;
}

}  // namespace

void FlowClassifier::Evidence::add(const Recognition& seen, std::size_t direction) {
  bool fits = seen.match >= Match::possible;
  int points = seen.match == Match::likely ? likely_points : 0;
  if (const auto previous = seen.number ? std::exchange(numbers[direction], seen.number) : std::nullopt) {
    const reliability::Serial step = std::abs(reliability::Sequence<32>::distance(*seen.number, *previous));
    fits = fits && step > 0 && step <= longest_sequence_step;
    points += in_sequence_points;
  }
  has_likely = has_likely || (fits && seen.match == Match::likely);
  score = std::clamp(score + (fits ? points : misfit_points), lowest_score, -lowest_score);
}

FlowClassifier::Flow& FlowClassifier::flow_of(const capture::Datagram& datagram) {
  if (flows_.size() >= max_flows) forget_idle_flows();
  Flow& flow = flows_[std::minmax(datagram.from, datagram.to)];
  flow.heard = ++datagrams_;
  return flow;
}

/// At most a quarter of the flows are recent and a quarter are waiting, so this frees half of the table.
void FlowClassifier::forget_idle_flows() {
  std::erase_if(flows_, [this](const auto& entry) {
    return entry.second.waiting == 0 && datagrams_ - entry.second.heard > max_flows / 4;
  });
}

void FlowClassifier::decide(Flow& flow, std::size_t dissector) {
  flow.dissector = dissector;
  flow.evidence = std::vector<Evidence>();
  has_overtakers_ = has_overtakers_ || (options_.may_overtake && flow.waiting > 0);
}

/// Fills answers_, unless the matter is plain sooner. Returns a bit for each dissector that could take the datagram.
std::uint32_t FlowClassifier::ask_dissectors(const capture::Datagram& datagram, Flow& flow) {
  if (flow.dissector && dissectors_[*flow.dissector]->recognise(datagram).match >= Match::likely) {
    return 1U << *flow.dissector;
  }
  std::uint32_t takers = 0;
  answers_.clear();
  for (std::size_t index = 0; index < dissectors_.size(); ++index) {
    const Match match = answers_.emplace_back(dissectors_[index]->recognise(datagram)).match;
    if (match != Match::no) takers |= 1U << index;
    if (match == Match::certain) {
      decide(flow, index);
      break;
    }
  }
  return takers;
}

/// Adds answers_ to an undecided flow's evidence. Returns whether the datagram is worth keeping.
bool FlowClassifier::weigh(const capture::Datagram& datagram, Flow& flow) {
  // A capture on several interfaces holds copies, which prove nothing either way.
  const std::size_t hash = std::hash<std::string_view>{}(text_of(datagram.bytes));
  const bool is_copy = std::exchange(flow.latest_hash, hash) == hash;
  flow.evidence.resize(dissectors_.size());
  bool is_candidate = false;
  for (std::size_t index = 0; index < dissectors_.size(); ++index) {
    Evidence& evidence = flow.evidence[index];
    is_candidate = is_candidate || evidence.score > 0;
    if (!is_copy) evidence.add(answers_[index], datagram.from < datagram.to ? 0 : 1);
    is_candidate = is_candidate || (answers_[index].match >= Match::possible && evidence.score > lowest_score);
    if (evidence.score >= proven_score && (evidence.has_likely || options_.protocol_given)) {
      decide(flow, index);
      return true;
    }
  }
  return is_candidate;
}

std::optional<FlowClassifier::Classified> FlowClassifier::add(const capture::Datagram& datagram) {
  now_ = datagram.time;
  Flow& flow = flow_of(datagram);
  const std::uint32_t takers = ask_dissectors(datagram, flow);
  const bool is_candidate = flow.dissector || weigh(datagram, flow);
  if (!is_candidate || (flow.dissector && (takers >> *flow.dissector & 1U) == 0)) {
    ++unrecognised_;
    return std::nullopt;
  }
  if (flow.dissector && (options_.may_overtake ? flow.waiting == 0 : waiting_.empty())) {
    return Classified{datagram, *flow.dissector};
  }
  waiting_.push_back({capture::StoredDatagram(datagram), &flow, flow.dissector, takers});
  waiting_bytes_ += datagram.bytes.size();
  ++flow.waiting;
  return std::nullopt;
}

bool FlowClassifier::has_waited_enough() const {
  return waiting_.size() >= max_waiting_datagrams || waiting_bytes_ >= max_waiting_bytes ||
         std::chrono::abs(now_ - waiting_.front().stored.time()) > patience;
}

void FlowClassifier::decide_on_balance(const Waiting& waiting) {
  Flow& flow = *waiting.flow;
  const auto best = std::ranges::max_element(flow.evidence, {}, &Evidence::score);
  const auto index = static_cast<std::size_t>(best - flow.evidence.begin());
  const capture::Datagram datagram = waiting.stored.view();
  if (best->score <= 0 || is_service_port(datagram.from.port) || is_service_port(datagram.to.port)) return;
  if (best->has_likely || options_.protocol_given) {
    decide(flow, index);
  } else if (best->score >= proven_score) {
    ++doubtful_[index];
  }
}

std::optional<FlowClassifier::Classified> FlowClassifier::take(bool capture_ended) {
  const auto is_decided = [](const Waiting& waiting) { return waiting.flow->dissector.has_value(); };
  while (!waiting_.empty()) {
    auto next = has_overtakers_ ? std::ranges::find_if(waiting_, is_decided) : waiting_.end();
    if (next == waiting_.end()) {
      has_overtakers_ = false;
      next = waiting_.begin();
    }
    if (!is_decided(*next)) {
      if (!capture_ended && !has_waited_enough()) break;
      decide_on_balance(*next);
    }
    const std::optional<std::size_t> dissector = next->dissector ? next->dissector : next->flow->dissector;
    const bool is_taken = dissector && (next->takers >> *dissector & 1U) != 0;
    const capture::Datagram datagram = next->stored.release(taken_bytes_);
    waiting_bytes_ -= datagram.bytes.size();
    --next->flow->waiting;
    waiting_.erase(next);
    if (is_taken) return Classified{datagram, *dissector};
    ++unrecognised_;
  }
  return std::nullopt;
}

std::uint64_t FlowClassifier::doubtful(std::size_t dissector) const {
  const auto found = doubtful_.find(dissector);
  return found == doubtful_.end() ? 0 : found->second;
}

}  // namespace flockwire::tools
