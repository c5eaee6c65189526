#pragma once

#include "tools/protocol.hpp"

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace flockwire::tools {

/// Decides which protocol each flow speaks. A flow is all the traffic between two endpoints.
///
/// Several protocols have no magic number, and a single packet of a voice call can fit them by chance. So each datagram
/// adds to its flow's score for a protocol or takes from it, and waits until the score is high enough. If its patience
/// or the capture ends first, the balance of the evidence decides, so that a short capture is still read whole.
class FlowClassifier {
 public:
  struct Options {
    /// Datagrams of known flows pass those that wait, as they must in a live capture. Otherwise the order is kept.
    bool may_overtake = false;
    /// The user has named the protocol, so a run of sequence numbers is proof enough.
    bool protocol_given = false;
  };

  struct Classified {
    capture::Datagram datagram;
    /// An index into the dissectors.
    std::size_t dissector = 0;
  };

  FlowClassifier(std::vector<Dissector*> dissectors, Options options)
      : dissectors_(std::move(dissectors)), options_(options) {}

  /// Gives the datagram straight back, with no copy, unless it is other traffic or has to wait.
  std::optional<Classified> add(const capture::Datagram& datagram);
  /// A datagram that has finished waiting. Its bytes live until the next call.
  std::optional<Classified> take(bool capture_ended);

  std::uint64_t unrecognised() const { return unrecognised_; }
  /// How many of those are numbered as the dissector's protocol is, in flows without one whole message of it.
  std::uint64_t doubtful(std::size_t dissector) const;

 private:
  using Key = std::pair<Endpoint, Endpoint>;

  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      return std::hash<Endpoint>{}(key.first) * 3 + std::hash<Endpoint>{}(key.second);
    }
  };

  /// What speaks for one protocol in one flow.
  struct Evidence {
    void add(const Recognition& seen, std::size_t direction);

    int score = 0;
    bool has_likely = false;
    /// The latest sequence number in each direction.
    std::array<std::optional<std::uint32_t>, 2> numbers;
  };

  struct Flow {
    std::optional<std::size_t> dissector;
    /// For each dissector; empty once the flow is decided.
    std::vector<Evidence> evidence;
    std::size_t latest_hash = 0;
    /// The count of datagrams at its latest one.
    std::uint64_t heard = 0;
    std::size_t waiting = 0;
  };

  struct Waiting {
    capture::StoredDatagram stored;
    Flow* flow;
    /// Set if the datagram is only waiting for its turn.
    std::optional<std::size_t> dissector;
    /// One bit for each dissector that could take it.
    std::uint32_t takers;
  };

  Flow& flow_of(const capture::Datagram& datagram);
  void forget_idle_flows();
  std::uint32_t ask_dissectors(const capture::Datagram& datagram, Flow& flow);
  bool weigh(const capture::Datagram& datagram, Flow& flow);
  void decide_on_balance(const Waiting& waiting);
  void decide(Flow& flow, std::size_t dissector);
  bool has_waited_enough() const;

  std::vector<Dissector*> dissectors_;
  Options options_;
  std::unordered_map<Key, Flow, KeyHash> flows_;
  /// What each dissector says of the datagram that is being added.
  std::vector<Recognition> answers_;
  std::deque<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  /// Whether a flow has been decided whose datagrams may be anywhere in the queue.
  bool has_overtakers_ = false;
  Bytes taken_bytes_;
  Time now_{};
  std::uint64_t datagrams_ = 0;
  std::uint64_t unrecognised_ = 0;
  std::unordered_map<std::size_t, std::uint64_t> doubtful_;
};

}  // namespace flockwire::tools
