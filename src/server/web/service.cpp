// The section [http] of the configuration, and the service that starts the web server.

#include "server/web/site.hpp"

namespace flockwire::server {
namespace {

/// `https://host` of a URL, if it is one that is safe to name in a header.
std::optional<std::string> origin_of(std::string url) {
  const std::size_t scheme_end = url.find("://");
  if (!url.starts_with("http") || scheme_end == std::string::npos) return std::nullopt;
  url = url.substr(0, url.find('/', scheme_end + 3));
  if (const std::size_t subdomain = url.find("{s}"); subdomain != std::string::npos) url.replace(subdomain, 3, "*");
  const auto plain = [](char letter) {
    return letter > ' ' && letter <= 'z' && letter != ';' && letter != ',' && letter != '\'';
  };
  return std::all_of(url.begin(), url.end(), plain) ? std::optional(url) : std::nullopt;
}

struct HttpSettings {
  ListenPort port;
  Address bind = Address::loopback();
  std::vector<Subnet> trusted_proxies;
  web::PageSettings page;

  bool operator==(const HttpSettings&) const = default;
};

/// The web page, the entity list, metrics and the health check.
class HttpService final : public Service {
 public:
  explicit HttpService(Context& context) : context_(context) {}

  void read(Config& config) override {
    constexpr int port_offset = 4;
    Section section = config.section("http");
    pending_ = {.port = context_.server.read_port(section, "port", context_.server.options.http_port, port_offset)};
    web::PageSettings& page = pending_.page;
    section.read("bind", pending_.bind);
    section.read("trusted_proxies", pending_.trusted_proxies);
    section.read("show_addresses", page.show_addresses);
    section.read("tiles_credit", page.tiles_credit);
    if (section.read("tiles", page.tiles) && !page.tiles.empty() && !origin_of(page.tiles)) {
      section.fail("tiles", "expected a URL such as https://tiles.example.org/{z}/{x}/{y}.png");
    }
    config.section("flightgear").read("demo", demo_);
  }

  void reload(ReloadNotes& notes) override {
    if (pending_ != settings_) notes.deferred.emplace_back("[http]");
  }

  Result<> start() override {
    settings_ = pending_;
    if (settings_.port.number == 0) return {};
    web::PageSettings page = settings_.page;
    page.server_name = context_.server.name;
    page.demo = demo_ || context_.server.options.demo;
    site_.emplace(context_, page);
    const Endpoint where{settings_.bind, settings_.port.number};
    auto opened = web::HttpServer::open(where, std::bind_front(&web::Site::answer, &*site_),
                                        {origin_of(page.tiles).value_or(""), SubnetSet(settings_.trusted_proxies)});
    if (opened) {
      server_ = std::move(*opened);
      url_ = fmt::format("http://{}/",
                         to_string(where.address.is_any() ? Endpoint{Address::loopback(), where.port} : where));
      return {};
    }
    site_.reset();
    if (settings_.port.chosen) return Error{"web page: " + opened.error().message};
    context_.log.warning("no web page: {}", opened.error().message);
    return {};
  }

  void report(Report& report) const override {
    if (server_) report.status.push_back("Live map and metrics: " + url_);
  }

 private:
  Context& context_;
  HttpSettings pending_;
  HttpSettings settings_;
  bool demo_ = false;
  std::string url_;
  std::optional<web::Site> site_;
  std::unique_ptr<web::HttpServer> server_;
};

}  // namespace

std::unique_ptr<Service> make_http_service(Context& context) {
  return std::make_unique<HttpService>(context);
}

}  // namespace flockwire::server
