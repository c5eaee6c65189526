// Runs the FlightGear server as a service of `serve`: opens its sockets, applies its settings, and starts the player
// list, the pilots' page, the tracker link and the demo.

#include "server/service.hpp"
#include "protocols/flightgear/gateway/demo.hpp"
#include "protocols/flightgear/gateway/fgms_text.hpp"
#include "protocols/flightgear/gateway/page/pilot_page.hpp"
#include "protocols/flightgear/gateway/peer_finder.hpp"
#include "protocols/flightgear/gateway/present/present_runner.hpp"
#include "protocols/flightgear/gateway/socket_health.hpp"
#include "protocols/flightgear/gateway/tracker_link.hpp"

#include <flockwire/io/node_runner.hpp>

namespace flockwire::server {
namespace {

constexpr std::chrono::seconds offload_check_interval{1};
/// The player list is reused for this long for each pilot in it, so that however often it is asked for, writing it
/// takes little of the loop's time.
constexpr std::chrono::microseconds list_lifetime_per_pilot{250};

struct RunningDemo {
  RunningDemo(io::EventLoop& loop, std::unique_ptr<io::UdpSocket> opened, const Endpoint& server)
      : socket(std::move(opened)), formation(server), runner(loop, *socket, formation) {}

  std::unique_ptr<io::UdpSocket> socket;
  fg::Demo formation;
  io::NodeRunner runner;
};

class FlightGearService final : public Service, private cluster::Member {
 public:
  explicit FlightGearService(Context& context) : context_(context) {}
  FlightGearService(const FlightGearService&) = delete;
  FlightGearService& operator=(const FlightGearService&) = delete;

  ~FlightGearService() override {
    if (context_.cluster != nullptr) context_.cluster->join(fg::protocol_name, nullptr);
  }

  void read(Config& config) override {
    pending_ = fg::read_settings(config, context_.server);
    const bool needs_page = pending_.present != presenter::Present::nobody || is_private(config);
    pending_page_ = fg::read_page_settings(config, context_.server, needs_page);
  }

  Result<> start() override {
    auto socket = io::UdpSocket::open(context_.loop, {.bind = {context_.server.bind, context_.server.port},
                                                      .max_datagram = flightgear::max_datagram_size,
                                                      .buffer_bytes = fg::SocketHealth::wanted_buffer_bytes,
                                                      .segmentation_offload = pending_.offload,
                                                      .send_threads = pending_.threads,
                                                      .times_arrivals = true});
    if (!socket) return socket.error();
    socket_ = *std::move(socket);
    offload_at_start_ = pending_.offload;
    threads_at_start_ = pending_.threads;
    socket_health_.emplace(context_.loop, *socket_, context_.log);
    socket_->set_tap(context_.tap);
    server_.emplace(fg::Server::Surroundings{context_.world, context_.bans, context_.access, context_.refusals,
                                             context_.log, context_.cluster},
                    pending_);
    server_->input_wait = [this] { return socket_->input_wait(); };
    runner_.emplace(context_.loop, *socket_, *server_);
    if (context_.tap) {
      server_->on_delay_record = [this](const flightgear::DelayRecord& record, Time now) {
        context_.tap(now, flightgear::delay_record_endpoint, flightgear::delay_record_endpoint,
                     encode_delay_record(record));
      };
    }
    if (context_.cluster != nullptr) context_.cluster->join(fg::protocol_name, this);
    follow_utc();
    server_->on_wake([this] { runner_->wake(); });
    tracker_backlog_.emplace(context_.server.state_dir, context_.log);
    return apply();
  }

  void reload(ReloadNotes& notes) override {
    if (pending_.offload != offload_at_start_) notes.deferred.emplace_back("[flightgear] offload");
    if (pending_.threads != threads_at_start_) notes.deferred.emplace_back("[flightgear] threads");
    if (page_ && page_->settings() != pending_page_) notes.deferred.emplace_back("the pilots' page");
    if (const auto applied = apply(); !applied) notes.failures.push_back(applied.error().message);
  }

  void enforce_bans() override { server_->enforce_bans(); }

  void add_views(std::vector<world::View>& views) const override { server_->add_views(views); }

  void report(Report& report) const override {
    if (!server_) return;
    const std::string where = context_.server.bind == Address{}
                                  ? fmt::format("port {} of every address", socket_->local().port)
                                  : to_string(socket_->local());
    report.status.push_back(fmt::format("FlightGear on UDP {}, {} segmentation offload", where,
                                        socket_->offloads_segments() ? "with" : "without"));
    if (threads_at_start_ > 1) report.status.push_back(fmt::format("{} threads send", threads_at_start_));
    if (list_) report.status.push_back(fmt::format("player list on TCP port {}", list_port_));
    if (!settings_.relays.empty() || !settings_.crossfeeds.empty()) {
      report.status.push_back(fmt::format("{} relay(s){} and {} crossfeed(s)", settings_.relays.size(),
                                          settings_.hub ? ", as their hub," : "", settings_.crossfeeds.size()));
    }
    if (present_) {
      report.status.push_back(fmt::format("lag is compensated for {}{}",
                                          settings_.present == presenter::Present::everyone
                                              ? "every aircraft"
                                              : fmt::format("aircraft within {} m", settings_.nearby_m),
                                          present_->uses_icmp() ? ", and links are measured by ICMP echo" : ""));
    }
    if (page_) {
      report.pilot_page = page_->url();
      report.status.push_back("Pilots' page: " + page_->url());
    }
    if (demo_) {
      for (std::string& line : fg::describe_demo(own_endpoint())) report.status.push_back(std::move(line));
    }
    server_->report(report, io::now());
    socket_health_->report(report);
    if (tracker_) tracker_->report(report);
  }

 private:
  void on_message(const cluster::Arrival& arrival, ByteView message, Time now) override {
    server_->receive_from_cluster(arrival, message, now, *socket_);
  }
  void on_messages_end() override { runner_->advance_now(); }
  void on_callsign_lost(std::string_view callsign) override { server_->give_up_callsign(callsign); }

  Result<> apply() {
    settings_ = pending_;
    Result<> page = open_page();
    configure_server();
    peer_finder_.emplace(context_.loop, context_.log, *server_, settings_, socket_->local().address);
    if (tracker_ && tracker_->settings() != settings_.tracker) tracker_.reset();
    if (!tracker_ && settings_.tracker.enabled)
      tracker_.emplace(context_, *server_, *tracker_backlog_, settings_.tracker);
    if (auto flying = apply_demo(); !flying) return flying;
    if (auto listed = open_list(); !listed) return listed;
    if (auto presenting = apply_present(); !presenting) return presenting;
    return page;
  }

  Result<> open_page() {
    if (!page_ && pending_page_.port.number != 0) {
      auto opened = fg::PilotPage::open(context_, *server_, pending_page_);
      // Nobody could take up an invitation without it.
      if (!opened && (pending_page_.port.chosen || context_.access.is_private())) return opened.error();
      if (!opened) context_.log.warning("no {}", opened.error().message);
      if (opened) page_ = *std::move(opened);
    }
    if (!page_) return {};
    settings_.page_url = page_->url();
    page_->set_facts({context_.server.name, page_->settings().host, socket_->local().port,
                      settings_.present != presenter::Present::nobody});
    return {};
  }

  Result<> apply_present() {
    if (settings_.present == presenter::Present::nobody) {
      present_.reset();
      return {};
    }
    if (!present_) present_.emplace(context_.loop, *server_);
    return present_->set_icmp(settings_.icmp);
  }

  void configure_server() {
    fg::Settings effective = settings_;
    // Without offload, holding and padding gain nothing.
    const bool offloading = socket_->offloads_segments();
    if (!offloading) effective.batching = {.padding = false, .max_hold = {}};
    server_->configure(std::move(effective));
    offload_check_.set(offloading ? io::now() + offload_check_interval : never);
  }

  /// A network card's refusal shows only when a batch is first sent through it.
  void check_offload() {
    if (socket_->offloads_segments()) return offload_check_.set(io::now() + offload_check_interval);
    context_.log.warning("the network refuses segmentation offload; sending datagrams one by one");
    configure_server();
  }

  /// The system's clock can be set while ours runs on.
  void follow_utc() {
    server_->set_utc_offset(io::unix_time() - io::now().time_since_epoch());
    utc_timer_.set(io::now() + std::chrono::seconds{1});
  }

  Result<> apply_demo() {
    if (!settings_.demo) {
      demo_.reset();
      server_->set_own_source(std::nullopt);
    }
    if (!settings_.demo || demo_) return {};
    auto socket = io::UdpSocket::open(context_.loop, {.bind = {own_endpoint().address, 0}});
    if (!socket) return socket.error();
    demo_.emplace(context_.loop, *std::move(socket), own_endpoint());
    server_->set_own_source(demo_->socket->local());
    return {};
  }

  Result<> open_list() {
    list_text_.reset();
    if (settings_.list_port.number == 0) list_.reset();
    if (settings_.list_port.number == 0 || (list_ && list_port_ == settings_.list_port.number)) return {};
    auto opened = io::ReplyServer::open_tcp(
        context_.loop, {context_.server.bind, settings_.list_port.number}, [this](const Address& peer) {
          const bool is_shut_out =
              !context_.access.knows(peer) || (context_.access.is_private() && context_.bans.blocks(peer));
          return is_shut_out ? nullptr : list_text();
        });
    if (!opened && settings_.list_port.chosen) return opened.error();
    if (!opened) context_.log.warning("no player list: {}", opened.error().message);
    list_ = opened ? *std::move(opened) : nullptr;
    list_port_ = settings_.list_port.number;
    return {};
  }

  io::ReplyServer::Reply list_text() {
    const Time now = io::now();
    if (!list_text_ || now >= list_stale_at_) {
      list_text_ = std::make_shared<const std::string>(
          fg::player_list(*server_, context_.server.name, tracker_ ? settings_.tracker.host : ""));
      list_stale_at_ = now + list_lifetime_per_pilot *
                                 static_cast<int>(std::max(server_->roster().size(), context_.world.entities().size()));
    }
    return list_text_;
  }

  Endpoint own_endpoint() const {
    const Endpoint local = socket_->local();
    return {local.address.is_any() ? Address::loopback() : local.address, local.port};
  }

  Context& context_;
  /// As last read from the file. They take effect only once every service has accepted its own.
  fg::Settings pending_;
  fg::Settings settings_;
  fg::PageSettings pending_page_;
  bool offload_at_start_ = false;
  unsigned threads_at_start_ = 1;
  std::unique_ptr<io::UdpSocket> socket_;
  std::optional<fg::SocketHealth> socket_health_;
  std::optional<fg::Server> server_;
  std::optional<io::NodeRunner> runner_;
  std::optional<fg::PeerFinder> peer_finder_;
  std::optional<fg::TrackerBacklog> tracker_backlog_;
  std::optional<fg::TrackerLink> tracker_;
  std::optional<RunningDemo> demo_;
  std::optional<fg::PresentRunner> present_;
  std::unique_ptr<fg::PilotPage> page_;
  std::unique_ptr<io::ReplyServer> list_;
  std::uint16_t list_port_ = 0;
  io::ReplyServer::Reply list_text_;
  Time list_stale_at_{};
  io::Timer utc_timer_{context_.loop, [this] { follow_utc(); }};
  io::Timer offload_check_{context_.loop, [this] { check_offload(); }};
};

}  // namespace

std::unique_ptr<Service> make_flightgear_service(Context& context) {
  return std::make_unique<FlightGearService>(context);
}

}  // namespace flockwire::server
