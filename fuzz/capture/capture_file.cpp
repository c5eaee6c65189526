// A capture file of any format, through every dissector, into decode, summary, track and replay.

#include "../support/memory_file.hpp"
#include "protocols/registry.hpp"
#include "tools/decode.hpp"
#include "tools/replay/player.hpp"
#include "tools/summary.hpp"
#include "tools/track.hpp"

#include <sstream>

namespace flockwire::tools {
namespace {

void read_every_way(const Source& source) {
  std::ostringstream out;
  const auto scan = [&source](auto work) {
    auto scanner = Scanner::open(source);
    if (scanner) work(*scanner);
  };
  scan([&](Scanner& scanner) { decode(scanner, DecodeFormat::text, out); });
  scan([&](Scanner& scanner) { print_table(summarise(scanner), out); });
  for (const auto make_writer : {make_csv_writer, make_acmi_writer, make_kml_writer}) {
    scan([&](Scanner& scanner) { track(scanner, {.rate_hz = 0.05}, *make_writer(out)); });
  }
  const auto plan = plan_replay({.source = source, .speed = 0.5, .laps = 2, .remove_jitter = true});
  if (!plan) return;
  auto player = Player::open(*plan);
  player->begin(Time{std::chrono::years{57}}, Time{std::chrono::years{57}});
  while (player->next_time() != never) player->take();
}

}  // namespace
}  // namespace flockwire::tools

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  flockwire::tools::read_every_way({{flockwire::fuzz::memory_file({data, size})}, flockwire::tools::protocols()});
  return 0;
}
