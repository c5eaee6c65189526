#include "server/serve.hpp"

#include "base/core/text.hpp"
#include "io/console.hpp"
#include "io/process.hpp"
#include "server/admin.hpp"
#include "server/configurator.hpp"
#include "server/disk_task.hpp"
#include "server/recording.hpp"

#include <csignal>

namespace flockwire::server {

std::unique_ptr<Service> make_cluster_service(Context& context, ServerControl& server);
std::unique_ptr<Service> make_http_service(Context& context);

namespace {

constexpr std::chrono::seconds expiry_interval{1};

/// Owns the parts of a server, and starts and stops them in order.
class Server final : public ServerControl {
 public:
  Server(ServerSettings settings, std::span<const MakeService> gateways)
      : configurator_(std::move(settings), log_, bans_, access_, services_) {
    services_.add(make_cluster_service(context_, *this));
    for (const MakeService make : gateways) services_.add(make(context_));
    services_.add(make_http_service(context_));
    access_.on_admission = [this](const Invitation& invitation, const Address& address) {
      log_.info("{}'s invitation admits {}", invitation.callsign, to_string(address));
      enforce_and_store_invitations([](const Result<>& /*already_logged*/) {});
    };
  }

  ~Server() override { stop_serving(); }

  Result<> read(Config& config) {
    services_.file_reader()(config);
    return configurator_.read(config);
  }

  Result<> check_files() {
    if (auto checked = services_.try_each(&Service::check_files); !checked) return checked;
    return load_state();
  }

  Result<> start(const Config& config) {
    configurator_.apply(config);
    if (auto loaded = load_state(); !loaded) return loaded;
    // No service is running yet, so there is nobody to remove.
    access_.expire(io::unix_time());
    expire();
    watch_signals();
    if (auto started = recording_.start(context_); !started) return started;
    if (auto started = services_.try_each(&Service::start); !started) return started;
    if (auto opened = admin_.open(loop_, settings(), log_, *this); !opened) return opened;
    io::remove_drafts(settings().state_dir);
    for (const std::string& line : report(Detail::totals).status) log_.info("{}", line);
    log_.info("flockwire is ready");
    log_.flush();
    return {};
  }

  Result<> run() {
    loop_.run();
    log_.info("stopping");
    stop_serving();
    if (!ban_store_.finish()) log_.error("gave up waiting for the disk: the latest bans may not be stored");
    if (!invitation_store_.finish())
      log_.error("gave up waiting for the disk: the latest invitations may not be stored");
    return recording_.finish();
  }

  Report report(Detail detail) const override {
    Report report{.detail = detail, .refusals = refusals_.recent(io::now())};
    report.gauge("uptime_seconds", "Time since the server started", to_seconds(io::now() - started_at_));
    report.gauge("entities", "Entities of all protocols", world_.entities().size());
    if (const auto& file = settings().options.config_file; !file.empty())
      report.status.push_back("configuration from " + file.string());
    if (access_.is_private())
      report.status.emplace_back("private: invite each pilot with 'flockwire admin invite CALLSIGN'");
    if (world_.overflows() > 0) {
      report.status.push_back(
          fmt::format("{} updates stayed within their protocol, because at most {} entities are shared",
                      world_.overflows(), world::World::default_max_entities));
    }
    services_.each(&Service::report, report);
    recording_.report(report);
    admin_.report(report);
    return report;
  }

  const world::World& world() const override { return world_; }
  Bans& bans() override { return bans_; }

  void commit_bans(const std::string& change, std::function<void(const Result<>&)> done) override {
    log_.info("admin: {}", change);
    services_.each(&Service::enforce_bans);
    ban_store_.request(std::move(done));
  }

  Access& access() override { return access_; }

  void commit_invitations(const std::string& change, std::function<void(const Result<>&)> done) override {
    log_.info("admin: {}", change);
    enforce_and_store_invitations(std::move(done));
  }

  void commit_rules(const std::string& change, std::function<void(const Result<>&)> done) override {
    log_.info("{}", change);
    ban_store_.request([this, done = std::move(done)](const Result<>& stored) {
      if (!stored) return done(stored);
      invitation_store_.request(done);
    });
    enforce_and_store_invitations([](const Result<>& /*already_logged*/) {});
  }

  void reload(std::function<void(const Result<Warnings>&)> done) override { reloader_.request(std::move(done)); }
  void stop() override { loop_.stop(); }

 private:
  const ServerSettings& settings() const { return configurator_.settings(); }
  std::filesystem::path bans_file() const { return settings().state_dir / "bans.txt"; }
  std::filesystem::path invitations_file() const { return settings().state_dir / "invitations.txt"; }

  std::vector<world::View> views() const {
    std::vector<world::View> all;
    services_.each(&Service::add_views, all);
    return all;
  }

  Result<> load_state() {
    if (auto loaded = bans_.load(bans_file()); !loaded) return loaded;
    return access_.edit([&](Invitations& invitations) { return invitations.load(invitations_file()); });
  }

  static std::function<Result<>()> writer_of(std::filesystem::path file, std::string text) {
    return [file = std::move(file), text = std::move(text)] { return io::replace_file(file, text); };
  }

  Result<> note_stored(const Result<>& stored) {
    if (!stored) log_.error("{}", stored.error().message);
    return stored;
  }

  void enforce_and_store_invitations(std::function<void(const Result<>&)> done) {
    services_.each(&Service::enforce_bans);
    invitation_store_.request(std::move(done));
  }

  void expire() {
    bans_.expire(io::unix_time());
    if (access_.expire(io::unix_time())) services_.each(&Service::enforce_bans);
    expiry_timer_.set(io::now() + expiry_interval);
  }

  /// The services refer to the other members, so they must go first.
  void stop_serving() {
    admin_.close();
    services_.stop();
  }

  void watch_signals() {
    loop_.stop_on_interrupt();
#ifdef SIGHUP
    loop_.on_signal(SIGHUP, [this] { reload([](const Result<Warnings>& /*already_logged*/) {}); });
    std::signal(SIGPIPE, SIG_IGN);
#endif
  }

  Log log_;
  io::EventLoop loop_;
  world::World world_;
  Bans bans_;
  Access access_;
  Refusals refusals_;
  Time started_at_ = io::now();
  Services services_;
  Configurator configurator_;
  Recording recording_;
  AdminSocket admin_;
  Context context_{loop_,
                   world_,
                   log_,
                   bans_,
                   access_,
                   refusals_,
                   settings(),
                   {},
                   [this](Detail detail) { return report(detail); },
                   [this] { return views(); }};
  DiskTask<Result<>, Result<>> ban_store_{loop_, [this] { return writer_of(bans_file(), bans_.serialise()); },
                                          std::bind_front(&Server::note_stored, this)};
  DiskTask<Result<>, Result<>> invitation_store_{
      loop_, [this] { return writer_of(invitations_file(), access_.invitations().serialise()); },
      std::bind_front(&Server::note_stored, this)};
  DiskTask<Result<Config>, Result<Warnings>> reloader_{
      loop_, [this] { return configurator_.file_reader(); },
      [this](Result<Config>& config) { return configurator_.reload(config); }};
  io::Timer expiry_timer_{loop_, [this] { expire(); }};
};

}  // namespace

Result<> serve(ServeOptions options, std::span<const MakeService> gateways) {
  find_config_file(options);
  auto config = load_config(options);
  if (!config) return config.error();
  const ServerSettings settings = read_server_settings(*config, options);

  std::function<void()> detach = [] {};
  if (settings.daemon && !options.check_only) {
    auto daemon = io::become_daemon();
    if (!daemon) return daemon.error();
    detach = *daemon;
  }
  Server server(settings, gateways);
  if (auto checked = server.read(*config); !checked) return checked;
  if (options.check_only) {
    if (auto checked = server.check_files(); !checked) return checked;
    for (const std::string& warning : config->warnings()) io::tell("warning: {}\n", printable(warning));
    io::tell("no mistakes in {}\n", options.config_file.empty() ? "the flags" : options.config_file.string());
    return {};
  }
  if (auto started = server.start(*config); !started) return started;
  detach();
  return server.run();
}

}  // namespace flockwire::server
