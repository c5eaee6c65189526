#include "server/admin.hpp"
#include "cli/setting_options.hpp"

namespace flockwire::cli {
namespace {

struct AdminArguments {
  server::ServeOptions server;
  std::string format = "table";
  server::AdminRequest request;
};

Command& add_admin_action(Command& admin, const std::string& word, std::string summary, const std::string& example,
                          AdminArguments& arguments) {
  Command& command = admin.subcommand(word, std::move(summary));
  command.examples = {"flockwire admin " + word + (example.empty() ? "" : " " + example)};
  command.action = [word, &arguments]() -> Result<> {
    arguments.request.command = word;
    arguments.request.jsonl = arguments.format == "jsonl";
    const auto text = server::ask_admin(arguments.server, arguments.request);
    if (!text) return text.error();
    std::fputs(text->c_str(), stdout);
    return {};
  };
  return command;
}

void add_period_option(Command& command, server::AdminRequest& request, const std::string& default_period) {
  command.custom("--for", "PERIOD", "How long, such as 90s, 15m, 12h or 7d (default: " + default_period + ")",
                 [&request](const std::string& text) -> Result<> {
                   const auto seconds = server::parse_period(text);
                   if (!seconds) return seconds.error();
                   request.seconds = *seconds;
                   return {};
                 });
}

void add_ban_terms(Command& command, server::AdminRequest& request, const std::string& default_period) {
  add_period_option(command, request, default_period);
  command.option("--reason", "TEXT", request.reason, "A note, shown by 'admin bans'");
}

void add_ban_target(Command& command, server::AdminRequest& request) {
  command.option("target", "TARGET", request.target, "An address, a subnet or a callsign").required();
  command.flag("--callsign", request.is_name, "The target is a callsign, even if it looks like an address");
}

}  // namespace

void add_admin_command(Command& program) {
  Command& admin = program.subcommand("admin", "Inspect and steer a server that runs on this machine");
  admin.examples = {"flockwire admin pilots", "flockwire admin --port 5010 ban 192.0.2.0/24 --for 7d"};
  auto& arguments = admin.arguments<AdminArguments>();
  server::AdminRequest& request = arguments.request;
  auto& flags = arguments.server.after_file;
  add_setting_option<int>(admin, "--port", "N", "server.port", flags, "The server's FlightGear port (default 5000)")
      .between(0, 65535);
  admin.option("-c,--config", "FILE", arguments.server.config_file, "The server's configuration, to find it by");
  add_setting_option<std::string>(admin, "--socket", "PATH", "server.admin_socket", flags, "The server's admin socket");
  admin.option("--format", "", arguments.format, "How to print lists").one_of({"table", "jsonl"});

  const auto add = [&](const std::string& word, std::string summary, const std::string& example = "") -> Command& {
    return add_admin_action(admin, word, std::move(summary), example, arguments);
  };
  add("status", "What the server is doing, and on which ports");
  add("pilots", "Who is online, with their link and any trouble", "--format jsonl")
      .option("callsign", "CALLSIGN", request.target, "Only this one");
  add("stats", "Counters, with one for each reason to drop a datagram");
  add("relays", "Relays, crossfeeds and the tracker");
  add("drops", "Whose datagrams were dropped in the last ten minutes, and why", "ALPHA")
      .option("callsign", "CALLSIGN", request.target, "Only this one");
  Command& kick = add("kick", "Remove a pilot, and keep the callsign out for a while", "TROLL --for 10m");
  kick.option("callsign", "CALLSIGN", request.target, "Whom").required();
  add_ban_terms(kick, request, "60s");
  Command& ban = add("ban", "Keep out an address, a subnet or a callsign", "192.0.2.0/24 --for 7d --reason flooding");
  add_ban_target(ban, request);
  add_ban_terms(ban, request, "for good");
  add_ban_target(add("unban", "Lift a ban", "192.0.2.0/24"), request);
  add("bans", "List the bans");
  Command& invite = add("invite", "Reserve a callsign, and print the link that admits its owner", "TWO --for 7d");
  invite.option("callsign", "CALLSIGN", request.target, "Whom").required();
  add_period_option(invite, request, "30d");
  add("invitations", "List the invitations, and the addresses that they admit now");
  add("revoke", "End an invitation, and remove its pilot from a private server", "TWO")
      .option("callsign", "CALLSIGN", request.target, "Whose")
      .required();
  add("reload", "Read the configuration again, as SIGHUP does");
  add("stop", "Stop the server");
}

}  // namespace flockwire::cli
