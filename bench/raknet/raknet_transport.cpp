// Our RakNet peer beside ENet and, if the build was given it, the real library. Everything stays on loopback.

#include "base/core/text.hpp"
#include "transport.hpp"

#include <iostream>

int main(int argc, char** argv) {
  using namespace flockwire::bench;
  std::vector<Library> libraries{
      {"flockwire", open_flockwire, true},
      {"ENet", open_enet, false},
#ifdef WITH_STOCK_RAKNET
      {"RakNet", open_stock_raknet, true},
#endif
  };
  const std::string_view what = argc > 1 ? argv[1] : "";
  if (what == "throughput") libraries.push_back({"flockwire, offload", open_offloading_flockwire});
  const double usual_s = what == "throughput" ? 3 : 60;
  const double seconds = argc > 2 ? flockwire::parse_number<double>(argv[2]).value_or(0) : usual_s;
  const auto measure = what == "throughput"   ? measure_throughput
                       : what == "latency"    ? measure_latency
                       : what == "timestamps" ? measure_timestamps
                                              : nullptr;
  if (measure == nullptr || seconds <= 0) {
    std::cerr << "usage: bench_raknet_transport throughput|latency|timestamps [SECONDS_PER_RUN]\n";
    return 2;
  }
  measure(libraries, flockwire::from_seconds(seconds));
}
