#include "tools/watch.hpp"
#include "cli/arguments.hpp"
#include "protocols/registry.hpp"

#include <flockwire/native/keys.hpp>

namespace flockwire::cli {
namespace {

template <class T>
auto parsing_into(std::optional<T>& value, Result<T> (*parse)(std::string_view)) {
  return [&value, parse](const std::string& text) -> Result<> {
    const Result<T> parsed = parse(text);
    if (!parsed) return parsed.error();
    value = *parsed;
    return {};
  };
}

}  // namespace

void add_watch_command(Command& program) {
  struct Arguments {
    tools::WatchOptions options;
    std::string format = "table";
  };
  Command& command = program.subcommand("watch", "Show live entities from a native server or the LAN");
  command.examples = {"flockwire watch", "flockwire watch 127.0.0.1:5003 --format jsonl --seconds 10",
                      "flockwire watch example.org --range 50000 --centre 37.62,-122.38", "flockwire watch --xpmp2"};
  auto& given = command.arguments<Arguments>();
  tools::WatchOptions& options = given.options;
  command.option("server", "HOST[:PORT]", options.server,
                 "A native server (default: this machine's on port 5003, or else the first found on the LAN)");
  command.flag("--xpmp2", options.xpmp2, "Watch the LAN's XPMP2 Remote traffic; a server too, if one is named");
  command.option("--format", "", given.format, "A table each second, or a JSON line for each update (default: table)")
      .one_of({"table", "jsonl"});
  add_seconds_option(command, options.duration);
  command.option("--interface", "NAME", options.interface_name, "The network interface for --xpmp2 (default: all)");
  command.option("--xpmp2-prf", "PATH", options.xpmp2_preferences,
                 "XPMP2.prf or X-Plane's folder (default: look for it)");
  command.custom("--key", "HEX", "Accept only the server with this key (default: trust on first use)",
                 parsing_into(options.key, native::parse_key));
  command.option("--secret-file", "FILE", options.secret_file, "Holds the server's shared secret; - is standard input");
  command.option("--range", "METRES", options.range_m, "Only entities this near to --centre (default: all)")
      .between(0, 1e12);
  command.custom("--centre", "LAT,LON|X,Y,Z", "The centre for --range",
                 parsing_into(options.centre_m, tools::parse_centre));
  command.action = [&given]() -> Result<> {
    if (given.options.range_m.has_value() != given.options.centre_m.has_value()) {
      return usage_error("--range and --centre go together");
    }
    given.options.jsonl = given.format == "jsonl";
    return tools::watch(given.options, tools::protocols());
  };
}

}  // namespace flockwire::cli
