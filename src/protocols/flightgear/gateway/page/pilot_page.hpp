#pragma once

#include "protocols/flightgear/gateway/page/page_visit.hpp"
#include "server/service.hpp"

#include <atomic>
#include <map>

namespace flockwire::server::fg {

/// The section [pilot_page], and the reverse proxies of [http].
struct PageSettings {
  ListenPort port;
  Address bind;
  /// Where pilots find the page, and the host that their simulators send to. Either may be empty.
  std::string url;
  std::string host;
  std::vector<Subnet> trusted_proxies;

  bool operator==(const PageSettings&) const = default;
};

/// Without a port of its own, the page is off unless `is_needed`.
PageSettings read_page_settings(Config& config, const ServerSettings& server, bool is_needed);

/// The public page where pilots check their link and take up an invitation. It has a web server of its own, so that
/// nothing of the operator's can be reached through it.
class PilotPage {
 public:
  static Result<std::unique_ptr<PilotPage>> open(Context& context, Server& server, const PageSettings& settings);

  const std::string& url() const { return url_; }
  const PageSettings& settings() const { return settings_; }
  void set_facts(PageFacts facts) { facts_ = std::move(facts); }

 private:
  PilotPage(Context& context, Server& server, PageSettings settings);
  /// These two run on the web server's threads.
  web::Reply answer(const web::Request& request);
  std::optional<std::string> ask_loop(const std::shared_ptr<PageVisit>& visit, const web::SocketMessage& message);

  Context& context_;
  PageSettings settings_;
  std::string url_;
  PageFacts facts_;
  /// Tasks that wait in the loop hold this weakly, since they can outlive the page.
  std::shared_ptr<const PageVisit::Surroundings> around_;
  std::map<std::string, web::Reply> files_;
  std::atomic<bool> warned_of_proxy_ = false;
  std::unique_ptr<web::HttpServer> http_;
};

}  // namespace flockwire::server::fg
