// How `flockwire decode` recognises RakNet traffic and reassembles its messages.

#include "protocols/raknet/receiver.hpp"
#include "protocols/raknet/tools/fields.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <list>

namespace flockwire::tools {
namespace {

/// Plays the receiving end of each direction of each connection, so messages come out as that end delivered them.
class RakNetDissector final : public Dissector {
 public:
  Match recognise(const capture::Datagram& datagram) const override {
    if (raknet::is_offline(datagram.bytes)) return Match::certain;
    if (raknet::kind_of(datagram.bytes) == raknet::DatagramKind::invalid) return Match::no;
    if (index_.contains({datagram.from, datagram.to})) return Match::certain;
    return parses_exactly(datagram.bytes) ? Match::possible : Match::no;
  }

  void decode(const capture::Datagram& datagram, const MessageSink& emit) override {
    Printer printer(datagram.from, datagram.to, emit);
    const raknet::DatagramKind kind = raknet::kind_of(datagram.bytes);
    if (const auto offline = raknet::read_offline(datagram.bytes)) {
      if (offline->id == raknet::Id::open_request_2 || offline->id == raknet::Id::open_reply_2) {
        begin_flow(datagram, offline->guid, printer);
      }
      printer.print(*offline);
    } else if (kind == raknet::DatagramKind::data) {
      decode_data(datagram, printer);
    } else if (kind == raknet::DatagramKind::invalid) {
      printer.complain("not a whole RakNet datagram");
    } else if (!decode_ranges(datagram, emit)) {
      printer.complain("malformed list of datagram numbers");
    }
  }

  void finish(const MessageSink& emit) override {
    for (Flow& flow : flows_) {
      Printer printer(flow.direction.first, flow.direction.second, emit);
      flow.receiver.tolerate_gaps(printer);
    }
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

  static bool parses_exactly(ByteView datagram) {
    wire::ByteReader in(datagram);
    if (raknet::kind_of(datagram) == raknet::DatagramKind::data) {
      in.skip(raknet::data_header_bytes);
      for (raknet::Frame frame; raknet::read_frame(in, frame);) {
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

  Flow& restart(const Direction& direction) {
    forget(direction);
    if (flows_.size() >= max_flows) forget(flows_.back().direction);
    flows_.push_front({.direction = direction});
    index_.emplace(direction, flows_.begin());
    return flows_.front();
  }

  void begin_flow(const capture::Datagram& datagram, raknet::Guid guid, Printer& printer) {
    Flow* known = find({datagram.from, datagram.to});
    // A late copy of the handshake must not make us forget what we have printed.
    if (known != nullptr && known->guid == guid && datagram.time - known->opened < std::chrono::seconds{2}) return;
    if (known != nullptr) known->receiver.tolerate_gaps(printer);
    Flow& flow = restart({datagram.from, datagram.to});
    flow.guid = guid;
    flow.opened = datagram.time;
  }

  void decode_data(const capture::Datagram& datagram, Printer& printer) {
    const Direction direction{datagram.from, datagram.to};
    Flow* flow = find(direction);
    if (flow == nullptr) {
      flow = &restart(direction);
      if (raknet::datagram_number(datagram.bytes) != 0) flow->receiver.tolerate_gaps(printer);
    }
    raknet::ReceiveStatus status = flow->receiver.receive(datagram.bytes, datagram.time, printer);
    if (status == raknet::ReceiveStatus::out_of_window) {
      flow->receiver.tolerate_gaps(printer);
      status = flow->receiver.receive(datagram.bytes, datagram.time, printer);
    }
    if (status == raknet::ReceiveStatus::malformed) printer.complain("malformed frame");
    held_bytes_ += flow->receiver.held_bytes() - std::exchange(flow->held_bytes, flow->receiver.held_bytes());
    if (status == raknet::ReceiveStatus::overloaded || held_bytes_ > max_held_bytes) {
      flow->receiver.tolerate_gaps(printer);
      printer.complain("too many or too large split messages; the unfinished ones are left out");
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
};

}  // namespace

Protocol raknet_protocol() {
  return {.name = "raknet",
          .make_dissector = [](const ProtocolOptions& /*options*/) -> Result<std::unique_ptr<Dissector>> {
            return std::unique_ptr<Dissector>(std::make_unique<RakNetDissector>());
          }};
}

}  // namespace flockwire::tools
