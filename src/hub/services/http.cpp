#include "hub/web/site.hpp"

namespace flockwire::hub {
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

/// The web page, the entity list, metrics and the health check.
class HttpService final : public Service {
 public:
  explicit HttpService(Context& context) : context_(context) {}

  void read(Config& config) override {
    constexpr int port_offset = 4;
    Section section = config.section("http");
    port_ = context_.server.read_port(section, "port", context_.server.options.http_port, port_offset);
    section.read("bind", bind_);
    section.read("show_addresses", page_.show_addresses);
    section.read("tiles_credit", page_.tiles_credit);
    if (section.read("tiles", page_.tiles) && !page_.tiles.empty() && !origin_of(page_.tiles)) {
      section.fail("tiles", "expected a URL such as https://tiles.example.org/{z}/{x}/{y}.png");
    }
  }

  Result<> start() override {
    if (port_.number == 0) return {};
    page_.server_name = context_.server.name;
    page_.demo = context_.server.options.demo;
    site_.emplace(context_, page_);
    const Endpoint where{bind_, port_.number};
    auto opened =
        web::HttpServer::open(where, origin_of(page_.tiles).value_or(""), std::bind_front(&web::Site::answer, &*site_));
    if (opened) {
      server_ = std::move(*opened);
      url_ = fmt::format("http://{}/", to_string(bind_.is_any() ? Endpoint{Address::loopback(), where.port} : where));
      return {};
    }
    site_.reset();
    if (port_.chosen) return Error{"web page: " + opened.error().message};
    context_.log.warning("no web page: {}", opened.error().message);
    return {};
  }

  void report(Report& report) const override {
    if (server_) report.status.push_back("Live map and metrics: " + url_);
  }

 private:
  Context& context_;
  ListenPort port_;
  Address bind_ = Address::loopback();
  web::PageSettings page_;
  std::string url_;
  std::optional<web::Site> site_;
  std::unique_ptr<web::HttpServer> server_;
};

}  // namespace

std::unique_ptr<Service> make_http_service(Context& context) {
  return std::make_unique<HttpService>(context);
}

}  // namespace flockwire::hub
