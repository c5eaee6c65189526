#include "server/serve.hpp"

#include "base/core/text.hpp"
#include "io/console.hpp"
#include "io/process.hpp"
#include "io/streams.hpp"
#include "server/admin.hpp"
#include "server/service.hpp"

#include <fmt/format.h>

#include <csignal>

namespace flockwire::server {

std::unique_ptr<Service> make_http_service(Context& context);

namespace {

class Hub final : public Administered {
 public:
  Hub(ServerSettings settings, std::span<const MakeService> gateways) : settings_(std::move(settings)) {
    for (const MakeService make : gateways) services_.push_back(make(context_));
    services_.push_back(make_http_service(context_));
  }

  ~Hub() override {
    admin_.reset();
    while (!services_.empty()) services_.pop_back();
  }

  Result<> read(Config& config) {
    for (const auto& service : services_) service->read(config);
    return config.check();
  }

  Result<> check_files() {
    for (const auto& service : services_) {
      if (auto checked = service->check_files(); !checked) return checked;
    }
    return bans_.load(bans_file());
  }

  Result<> start(const Config& config) {
    apply_settings(config);
    if (auto loaded = bans_.load(bans_file()); !loaded) return loaded;
    keep_house();
    watch_signals();
    if (auto recording = start_recorder(); !recording) return recording;
    for (const auto& service : services_) {
      if (auto started = service->start(); !started) return started;
    }
    if (auto opened = open_admin_socket(); !opened) return opened;
    for (const std::string& line : report(Detail::totals).status) log_.info("{}", line);
    log_.info("flockwire is ready");
    log_.flush();
    return {};
  }

  Result<> run() {
    loop_.run();
    log_.info("stopping");
    admin_.reset();
    while (!services_.empty()) services_.pop_back();
    return recorder_ ? recorder_->finish() : Result<>{};
  }

  Report report(Detail detail) const override {
    Report report{.detail = detail, .refusals = refusals_.recent(io::now())};
    report.gauge("uptime_seconds", "Time since the server started", to_seconds(io::now() - started_at_));
    report.gauge("entities", "Entities of all protocols", world_.entities().size());
    if (!settings_.options.config_file.empty()) {
      report.status.push_back("configuration from " + settings_.options.config_file.string());
    }
    for (const auto& service : services_) service->report(report);
    if (recorder_) {
      report.status.push_back("recording to " + settings_.options.record.path);
      report.counter("recorded_datagrams_total", "Datagrams in the recording", recorder_->datagrams());
    }
    if (admin_) {
      report.status.push_back(fmt::format("admin socket {}; state in {}", admin_path_, settings_.state_dir.string()));
    }
    return report;
  }

  const world::World& world() const override { return world_; }
  Bans& bans() override { return bans_; }

  Result<> commit_bans(const std::string& change) override {
    log_.info("admin: {}", change);
    for (const auto& service : services_) service->enforce_bans();
    return io::replace_file(bans_file(), bans_.serialise());
  }

  Result<std::vector<std::string>> reload() override {
    const Result<Config> config = read_again();
    if (!config) {
      for (const std::string_view line : split(config.error().message, '\n')) log_.error("{}", line);
      log_.error("not reloaded: the server goes on with its earlier configuration");
      return config.error();
    }
    const ReloadNotes notes = apply_again(*config);
    std::vector<std::string> warnings = config->warnings();
    for (const std::string& settings : notes.deferred) {
      log_.warning("{}", warnings.emplace_back(fmt::format("a restart is needed for the change to {}", settings)));
    }
    if (notes.failures.empty()) {
      log_.info("configuration reloaded");
      return warnings;
    }
    const Error partly{
        fmt::format("reloaded, except for this, which stays as it was: {}", fmt::join(notes.failures, "; "))};
    log_.error("{}", partly.message);
    return partly;
  }

  void stop() override { loop_.stop(); }

 private:
  Result<Config> read_again() {
    if (settings_.options.config_file == "-") return Error{"standard input cannot be read again"};
    auto config = load_config(settings_.options);
    if (!config) return config.error();
    pending_ = read_server_settings(*config, settings_.options);
    if (auto checked = read(*config); !checked) return checked.error();
    return config;
  }

  ReloadNotes apply_again(const Config& config) {
    ReloadNotes notes;
    if (pending_.bind != settings_.bind || pending_.port != settings_.port ||
        pending_.state_dir != settings_.state_dir || pending_.admin_socket != settings_.admin_socket) {
      notes.deferred.emplace_back("[server] bind, port, state_dir or admin_socket");
    }
    settings_.name = pending_.name;
    settings_.blacklist = pending_.blacklist;
    settings_.log_file = pending_.log_file;
    settings_.log_level = pending_.log_level;
    apply_settings(config);
    for (const auto& service : services_) service->reload(notes);
    for (const auto& service : services_) service->enforce_bans();
    return notes;
  }

  void apply_settings(const Config& config) {
    if (const auto opened = log_.open(settings_.log_level, settings_.log_file.string()); !opened) {
      log_.warning("{}", opened.error().message);
    }
    for (const std::string& warning : config.warnings()) log_.warning("{}", warning);
    bans_.set_blacklist(settings_.blacklist);
  }

  void watch_signals() {
    loop_.stop_on_interrupt();
#ifdef SIGHUP
    loop_.on_signal(SIGHUP, [this] { std::ignore = reload(); });
    std::signal(SIGPIPE, SIG_IGN);
#endif
  }

  Result<> start_recorder() {
    if (settings_.options.record.path.empty()) return {};
    auto opened = capture::Recorder::open(settings_.options.record,
                                          [this](const Error& error) { log_.error("{}", error.message); });
    if (!opened) return opened.error();
    recorder_ = *std::move(opened);
    context_.tap = recorder_->tap();
    return {};
  }

  Result<> open_admin_socket() {
    admin_path_ = admin_socket_path(settings_);
    const auto open = [this] {
      return io::ReplyServer::open_local(loop_, admin_path_, [this](std::string_view request) {
        return std::make_shared<const std::string>(answer_admin(request, *this));
      });
    };
    auto opened = open();
    if (!opened && !settings_.admin_socket.empty()) return opened.error();
    if (!opened) {
      // A server on the same port of another address has the usual name.
      admin_path_ += fmt::format("-{}", started_at_.time_since_epoch().count() % 1'000'000);
      log_.warning("{}; use 'flockwire admin --socket {}'", opened.error().message, admin_path_);
      opened = open();
    }
    if (opened) admin_ = *std::move(opened);
    return {};
  }

  void keep_house() {
    bans_.expire(io::unix_time());
    housekeeping_.set(io::now() + std::chrono::seconds{1});
  }

  std::filesystem::path bans_file() const {
    return settings_.state_dir / "bans.txt";
  }

  ServerSettings settings_;
  ServerSettings pending_;
  Log log_;
  io::EventLoop loop_;
  world::World world_;
  Bans bans_;
  Refusals refusals_;
  Time started_at_ = io::now();
  std::unique_ptr<capture::Recorder> recorder_;
  Context context_{loop_,     world_,    log_, bans_,
                   refusals_, settings_, {},   [this](Detail detail) { return report(detail); }};
  std::vector<std::unique_ptr<Service>> services_;
  io::Timer housekeeping_{loop_, [this] { keep_house(); }};
  std::string admin_path_;
  std::unique_ptr<io::ReplyServer> admin_;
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
  Hub hub(settings, gateways);
  if (auto checked = hub.read(*config); !checked) return checked;
  if (options.check_only) {
    if (auto checked = hub.check_files(); !checked) return checked;
    for (const std::string& warning : config->warnings()) io::tell("warning: {}\n", printable(warning));
    io::tell("no mistakes in {}\n", options.config_file.empty() ? "the flags" : options.config_file.string());
    return {};
  }
  if (auto started = hub.start(*config); !started) return started;
  detach();
  return hub.run();
}

}  // namespace flockwire::server
