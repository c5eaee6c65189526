// The admin socket's protocol. A request is one line, in which TARGET and REASON are in hex:
//
//   admin1 COMMAND TARGET IS_NAME SECONDS REASON JSONL
//
// The reply is a line with `ok` or `error`, followed by the text to print.

#include "base/core/text.hpp"
#include "server/admin.hpp"

namespace flockwire::server {
namespace {

constexpr std::string_view admin_version = "admin1";
constexpr std::string_view admin_success = "ok\n";
constexpr std::string_view admin_failure = "error\n";

Result<AdminRequest> decode_admin_request(std::string_view line) {
  const Error unreadable{"the server does not understand this request; is it another version of flockwire?"};
  const auto words = split(line, ' ');
  if (words.size() != 7 || words[0] != admin_version) return unreadable;
  const auto target = from_hex(words[2]);
  const auto seconds = parse_number<std::uint32_t>(words[4]);
  const auto reason = from_hex(words[5]);
  if (!target || !seconds || !reason) return unreadable;
  return AdminRequest{
      std::string(words[1]), std::string(text_of(*target)), words[3] == "true", *seconds, std::string(text_of(*reason)),
      words[6] == "true"};
}

std::string encode_admin_request(const AdminRequest& request) {
  // A long text is cut to fit the line, but stays longer than a ban allows, so that the server names that limit.
  const auto field = [](const std::string& text) { return to_hex(bytes_of(std::string_view(text).substr(0, 512))); };
  return fmt::format("{} {} {} {} {} {} {}", admin_version, request.command, field(request.target), request.is_name,
                     request.seconds, field(request.reason), request.jsonl);
}

std::string admin_socket_path(const ServerSettings& settings) {
  if (!settings.admin_socket.empty()) {
    // An abstract name is no path, so the configuration's folder does not belong before it.
    const std::string name = settings.admin_socket.filename().string();
    return name.starts_with('@') ? name : settings.admin_socket.string();
  }
  return io::default_local_socket(fmt::format("flockwire-admin-{}", settings.port), settings.state_dir.string());
}

}  // namespace

Result<std::uint32_t> parse_period(std::string_view text) {
  constexpr std::array<double, 4> unit_s{1, 60, 3600, 86400};
  const std::string word = to_lower(trim(text));
  const std::size_t unit = word.empty() ? std::string::npos : std::string_view("smhd").find(word.back());
  const bool has_unit = unit != std::string::npos;
  const double seconds = parse_number<double>(trim(word.substr(0, word.size() - (has_unit ? 1 : 0)))).value_or(0) *
                         unit_s[has_unit ? unit : 0];
  if (seconds >= 1 && seconds <= 3650 * unit_s.back()) return static_cast<std::uint32_t>(seconds);
  return Error{fmt::format("'{}' is not a period from 1s to 3650d, such as 90s, 15m or 12h", printable(text))};
}

void answer_admin(std::string_view line, ServerControl& server, const std::function<void(std::string)>& send) {
  const AdminAnswer answer = [send](const Result<std::string>& text) {
    send(text ? std::string(admin_success) + *text : std::string(admin_failure) + text.error().message);
  };
  const auto request = decode_admin_request(line);
  if (!request) return answer(request.error());
  run_admin(*request, server, answer);
}

Result<> AdminSocket::open(io::EventLoop& loop, const ServerSettings& settings, Log& log, ServerControl& server) {
  const auto answer = [&server](std::string_view line, const std::function<void(std::string)>& send) {
    answer_admin(line, server, send);
  };
  std::string path = admin_socket_path(settings);
  auto opened = io::ReplyServer::open_local(loop, path, answer);
  if (!opened && !settings.admin_socket.empty()) return opened.error();
  if (!opened) {
    // A server on the same port of another address has the usual name.
    path += fmt::format("-{}", io::now().time_since_epoch().count() % 1'000'000);
    log.warning("{}; use 'flockwire admin --socket {}'", opened.error().message, path);
    opened = io::ReplyServer::open_local(loop, path, answer);
  }
  if (opened) listener_ = *std::move(opened);
  status_ = fmt::format("admin socket {}; state in {}", path, settings.state_dir.string());
  return {};
}

void AdminSocket::report(Report& report) const {
  if (listener_) report.status.push_back(status_);
}

Result<std::string> ask_admin(const ServeOptions& options, const AdminRequest& request) {
  auto config = load_config(options);
  if (!config)
    return Error{config.error().message + "\nTo reach the server meanwhile, name it with --port or --socket."};
  const auto reply =
      io::ask_local(admin_socket_path(read_server_settings(*config, options)), encode_admin_request(request));
  if (!reply) {
    return Error{reply.error().message + "\nIs the server running? Say which one with --port, --config or --socket."};
  }
  if (reply->starts_with(admin_success)) return reply->substr(admin_success.size());
  return Error{reply->starts_with(admin_failure) ? reply->substr(admin_failure.size()) : "that is no flockwire server"};
}

}  // namespace flockwire::server
