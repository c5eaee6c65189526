// How `flockwire decode` recognises RakNet traffic and reassembles its messages.

#include "protocols/raknet/receiver.hpp"
#include "protocols/raknet/tools/fields.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <list>

namespace flockwire::tools {
namespace {

/// Plays the receiving end of each direction of each connection, so messages come out as that end delivered them.
class RakNetDissector final : public Dissector {
 public:
  Recognition recognise(const capture::Datagram& datagram) override {
    if (raknet::is_offline(datagram.bytes)) return {Match::certain};
    const raknet::DatagramKind kind = raknet::kind_of(datagram.bytes);
    if (kind == raknet::DatagramKind::invalid) return {Match::no};
    if (!parses_exactly(datagram.bytes)) return {Match::damaged};
    if (kind != raknet::DatagramKind::data) return {Match::likely};
    return {Match::likely, raknet::datagram_number(datagram.bytes)};
  }

  void decode(const capture::Datagram& datagram, const MessageSink& emit) override {
    Printer printer(datagram.from, datagram.to, emit);
    const raknet::DatagramKind kind = raknet::kind_of(datagram.bytes);
    if (const auto offline = raknet::read_offline(datagram.bytes)) {
      if (offline->id == raknet::Id::open_request_2 || offline->id == raknet::Id::open_reply_2) {
        begin_flow(datagram, offline->guid, emit);
      }
      printer.print(*offline);
    } else if (kind == raknet::DatagramKind::data) {
      decode_data(datagram, emit);
    } else if (kind == raknet::DatagramKind::invalid) {
      printer.complain("not a whole RakNet datagram");
    } else if (!decode_ranges(datagram, emit)) {
      printer.complain("malformed list of datagram numbers");
    }
  }

  void finish(const MessageSink& emit) override {
    for (Flow& flow : flows_) give_up_waiting(flow, emit);
  }

  void add_warnings(std::vector<std::string>& lines) const override {
    warn_of(crowded_out_,
            fmt::format("RakNet flows were forgotten, because at most {} are followed at once; a message that was "
                        "resent afterwards is printed again",
                        max_flows),
            lines);
    warn_of(unfinished_, "RakNet flows end with a split message whose other fragments the capture lacks", lines);
    warn_of(out_of_window_, "RakNet datagrams were left out, because their numbers are far from their flow's", lines);
  }

 private:
  static constexpr std::size_t max_flows = 4096;
  static constexpr std::size_t max_held_bytes = 128 << 20;
  static constexpr raknet::ReceiverLimits flow_limits{.max_message_bytes = 32 << 20, .max_held_bytes = 64 << 20};

  using Direction = std::pair<Endpoint, Endpoint>;

  struct Flow {
    Direction direction;
    raknet::Receiver receiver{flow_limits};
    /// From the handshake, if the capture has it.
    std::optional<raknet::Guid> guid;
    Time opened{};
    std::size_t held_bytes = 0;
  };

  class Printer final : public raknet::DeliverySink {
   public:
    Printer(const Endpoint& from, const Endpoint& to, const MessageSink& emit) : from_(from), to_(to), emit_(emit) {}

    void deliver(const raknet::Delivery& delivery) override {
      saw_goodbye = saw_goodbye || raknet::Id{delivery.data.bytes[0]} == raknet::Id::disconnect;
      print(delivery);
    }
    void print(const auto& message) const {
      Json fields{{"src", to_string(from_.address)},
                  {"src_port", from_.port},
                  {"dst", to_string(to_.address)},
                  {"dst_port", to_.port}};
      add_raknet_fields(message, fields);
      emit_(fields);
    }
    void complain(std::string_view reason) const { emit_({{"error", reason}}); }

    bool saw_goodbye = false;

   private:
    Endpoint from_;
    Endpoint to_;
    const MessageSink& emit_;
  };

  /// A DNS message of the right length reads as one frame, whose id is its count of answers.
  static bool may_be_message(const raknet::Frame& frame) {
    constexpr std::size_t longest_ping_or_pong = 17;
    return frame.fragment_count != 0 || raknet::Id{frame.payload.bytes[0]} > raknet::Id::open_reply_2 ||
           frame.payload.bytes.size() <= longest_ping_or_pong;
  }

  static bool parses_exactly(ByteView datagram) {
    wire::ByteReader in(datagram);
    if (raknet::kind_of(datagram) == raknet::DatagramKind::data) {
      in.skip(raknet::data_header_bytes);
      for (raknet::Frame frame; raknet::read_frame(in, frame);) {
        if (!may_be_message(frame)) return false;
        if (in.remaining() == 0) return true;
      }
      return false;
    }
    const bool plain_flags = (in.u8() & 0x1f) == 0;
    const auto count = in.be<std::uint16_t>();
    for (unsigned i = 0; i < count && in.ok(); ++i) in.skip(in.u8() != 0 ? 3 : 6);
    return plain_flags && count > 0 && in.ok() && in.remaining() == 0;
  }

  Flow* find(const Direction& direction) {
    const auto found = index_.find(direction);
    if (found == index_.end()) return nullptr;
    flows_.splice(flows_.begin(), flows_, found->second);
    return &flows_.front();
  }

  void forget(Direction direction) {
    const Flow* flow = find(direction);
    if (flow == nullptr) return;
    held_bytes_ -= flow->held_bytes;
    flows_.pop_front();
    index_.erase(direction);
  }

  /// Prints the messages that wait for an earlier one.
  void give_up_waiting(Flow& flow, const MessageSink& emit) {
    Printer printer(flow.direction.first, flow.direction.second, emit);
    flow.receiver.tolerate_gaps(printer);
    if (flow.receiver.held_bytes() > 0) ++unfinished_;
  }

  Flow& restart(const Direction& direction, const MessageSink& emit) {
    if (Flow* known = find(direction)) give_up_waiting(*known, emit);
    forget(direction);
    if (flows_.size() >= max_flows) {
      give_up_waiting(flows_.back(), emit);
      forget(flows_.back().direction);
      ++crowded_out_;
    }
    flows_.push_front({.direction = direction});
    index_.emplace(direction, flows_.begin());
    return flows_.front();
  }

  void begin_flow(const capture::Datagram& datagram, raknet::Guid guid, const MessageSink& emit) {
    const Flow* known = find({datagram.from, datagram.to});
    // A late copy of the handshake must not make us forget what we have printed.
    if (known != nullptr && known->guid == guid && datagram.time - known->opened < std::chrono::seconds{2}) return;
    Flow& flow = restart({datagram.from, datagram.to}, emit);
    flow.guid = guid;
    flow.opened = datagram.time;
  }

  void decode_data(const capture::Datagram& datagram, const MessageSink& emit) {
    Printer printer(datagram.from, datagram.to, emit);
    const Direction direction{datagram.from, datagram.to};
    Flow* flow = find(direction);
    if (flow == nullptr) {
      flow = &restart(direction, emit);
      if (raknet::datagram_number(datagram.bytes) != 0) flow->receiver.tolerate_gaps(printer);
    }
    raknet::ReceiveStatus status = flow->receiver.receive(datagram.bytes, datagram.time, printer);
    if (status == raknet::ReceiveStatus::out_of_window) {
      flow->receiver.tolerate_gaps(printer);
      status = flow->receiver.receive(datagram.bytes, datagram.time, printer);
    }
    if (status == raknet::ReceiveStatus::out_of_window) ++out_of_window_;
    if (status == raknet::ReceiveStatus::malformed) printer.complain("malformed frame");
    held_bytes_ += flow->receiver.held_bytes() - std::exchange(flow->held_bytes, flow->receiver.held_bytes());
    if (status == raknet::ReceiveStatus::overloaded || held_bytes_ > max_held_bytes) {
      flow->receiver.tolerate_gaps(printer);
      printer.complain(
          fmt::format("too many or too large split messages; the unfinished ones are left out. The limits are {} MiB "
                      "for a message, {} MiB for a flow and {} MiB in all",
                      flow_limits.max_message_bytes >> 20, flow_limits.max_held_bytes >> 20, max_held_bytes >> 20));
      forget(direction);
    } else if (printer.saw_goodbye) {
      flow->guid.reset();
      if (Flow* reverse = find({datagram.to, datagram.from})) reverse->guid.reset();
    }
  }

  /// An ACK of a datagram that we have not seen shows that the capture has holes, which will never be filled.
  bool decode_ranges(const capture::Datagram& datagram, const MessageSink& emit) {
    Flow* flow = find({datagram.to, datagram.from});
    if (!raknet::read_ranges(datagram.bytes, flow != nullptr ? flow->receiver.next_number() : 0, ranges_)) return false;
    if (flow == nullptr || raknet::kind_of(datagram.bytes) != raknet::DatagramKind::ack) return true;
    if (std::all_of(ranges_.begin(), ranges_.end(), [&](auto range) { return flow->receiver.has_received(range); })) {
      return true;
    }
    Printer printer(datagram.to, datagram.from, emit);
    flow->receiver.tolerate_gaps(printer);
    return true;
  }

  /// The most recently used comes first.
  std::list<Flow> flows_;
  std::map<Direction, std::list<Flow>::iterator> index_;
  std::size_t held_bytes_ = 0;
  std::vector<raknet::Range> ranges_;
  std::uint64_t crowded_out_ = 0;
  std::uint64_t unfinished_ = 0;
  std::uint64_t out_of_window_ = 0;
};

}  // namespace

Protocol raknet_protocol() {
  return {.name = "raknet",
          .make_dissector = [](const ProtocolOptions& /*options*/) -> Result<std::unique_ptr<Dissector>> {
            return std::unique_ptr<Dissector>(std::make_unique<RakNetDissector>());
          }};
}

}  // namespace flockwire::tools
