// The server that c_client_test.c talks to. It echoes messages and mirrors each client entity 100 m further along x.

#include <flockwire/session/session.hpp>

#include <atomic>
#include <thread>

namespace {

using namespace flockwire;

std::unique_ptr<session::Host> host;
std::thread serving;
std::atomic<bool> stopping = false;

void serve() {
  while (!stopping) {
    host->run_for(std::chrono::milliseconds{2});
    while (const native::Event* event = host->poll()) {
      if (event->kind == native::Event::Kind::message)
        (void)host->send(event->client, event->payload, {event->channel});
      const native::Entity* entity = host->find(event->entity);
      if (event->kind != native::Event::Kind::appeared || entity == nullptr) continue;
      Kinematics beside = entity->state;
      beside.position_m.x += 100;
      (void)host->set_custom(*host->spawn({"mirror"}, beside, entity->sampled_at), entity->custom);
    }
  }
}

}  // namespace

extern "C" unsigned start_host(const char* template_text) {
  host = *session::Host::open({Address::loopback(), 0},
                              {.secret = "sesame", .messages = *schema::Template::parse(template_text)});
  const unsigned port = host->local().port;
  serving = std::thread(serve);
  return port;
}

extern "C" void stop_host() {
  stopping = true;
  serving.join();
  host.reset();
}
