#pragma once

#include "server/services.hpp"

namespace flockwire::server {

/// Holds the settings in force, and applies a configuration to the log, the bans, the access and the services, at
/// start-up and on each reload.
class Configurator {
 public:
  Configurator(ServerSettings settings, Log& log, Bans& bans, Access& access, const Services& services)
      : settings_(std::move(settings)), log_(log), bans_(bans), access_(access), services_(services) {}

  const ServerSettings& settings() const { return settings_; }

  /// Lets each service read its keys, and reports the mistakes. Nothing takes effect yet.
  Result<> read(Config& config);
  /// Opens the log, writes the configuration's warnings to it, and sets the blacklist and the rules of access.
  void apply(const Config& config);
  /// The part of a reload that reads files, for another thread.
  std::function<Result<Config>()> file_reader() const;
  /// The rest of a reload, which returns the warnings. A file with a mistake changes nothing.
  Result<std::vector<std::string>> reload(Result<Config>& config);

 private:
  Error refuse_reload(const Error& error);
  ReloadNotes change_to(const ServerSettings& next, const Config& config);

  ServerSettings settings_;
  Log& log_;
  Bans& bans_;
  Access& access_;
  /// As last read from the file.
  AccessRules pending_rules_;
  const Services& services_;
};

}  // namespace flockwire::server
