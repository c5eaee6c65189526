#include "server/configurator.hpp"

#include "base/core/text.hpp"

#include <fmt/format.h>

namespace flockwire::server {

Result<> Configurator::read(Config& config) {
  pending_rules_ = read_access_rules(config);
  services_.each(&Service::read, config);
  return config.check();
}

void Configurator::apply(const Config& config) {
  log_.open(settings_.log_level, settings_.log_file.string());
  for (const std::string& warning : config.warnings()) log_.warning("{}", warning);
  bans_.set_blacklist(settings_.blacklist);
  access_.set_rules(pending_rules_);
}

std::function<Result<Config>()> Configurator::file_reader() const {
  return [options = settings_.options, read_further_files = services_.file_reader()]() -> Result<Config> {
    if (options.config_file == "-") return Error{"standard input cannot be read again"};
    auto config = load_config(options);
    if (config) read_further_files(*config);
    return config;
  };
}

Result<std::vector<std::string>> Configurator::reload(Result<Config>& config) {
  if (!config) return refuse_reload(config.error());
  const ServerSettings next = read_server_settings(*config, settings_.options);
  if (const auto checked = read(*config); !checked) return refuse_reload(checked.error());

  const ReloadNotes notes = change_to(next, *config);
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

Error Configurator::refuse_reload(const Error& error) {
  for (const std::string_view line : split(error.message, '\n')) log_.error("{}", line);
  log_.error("not reloaded: the server goes on with its earlier configuration");
  return error;
}

ReloadNotes Configurator::change_to(const ServerSettings& next, const Config& config) {
  ReloadNotes notes;
  if (next.bind != settings_.bind || next.port != settings_.port || next.state_dir != settings_.state_dir ||
      next.admin_socket != settings_.admin_socket) {
    notes.deferred.emplace_back("[server] bind, port, state_dir or admin_socket");
  }
  settings_.name = next.name;
  settings_.blacklist = next.blacklist;
  settings_.log_file = next.log_file;
  settings_.log_level = next.log_level;
  apply(config);
  services_.each(&Service::reload, notes);
  services_.each(&Service::enforce_bans);
  return notes;
}

}  // namespace flockwire::server
