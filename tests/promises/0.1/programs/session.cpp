#include "check.h"

#include <flockwire/session/c_client.h>
#include <flockwire/session/session.hpp>

#include <atomic>
#include <thread>

using namespace flockwire;
using namespace std::chrono_literals;

extern "C" void visit_from_c(const char* address);

int main() {
  const auto host = *session::Host::open({Address::loopback(), 0}, {.secret = "sesame"});
  const std::string address = to_string(host->local());
  CHECK(host->spawn({.name = "tower", .model = "tower.xml"}, {.position_m = {1, 2, 3}}, io::now()).ok());

  std::atomic<bool> done = false;
  std::thread visitors([&] {
    visit_from_c(address.c_str());
    const auto guest = *session::Guest::join(address, {.name = "guest", .secret = "sesame"});
    CHECK(guest->run_for(1ms) && guest->server().key == host->public_key());
    done = true;
  });
  std::string appeared;
  while (!done) {
    host->run_for(2ms);
    while (const native::Event* event = host->poll()) {
      if (event->kind == native::Event::Kind::appeared) appeared = event->name;
    }
  }
  visitors.join();
  CHECK(appeared == "balloon");
}
