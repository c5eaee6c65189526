#include <flockwire/session/c_client.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

unsigned start_host(const char* template_text);
void stop_host(void);

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false (last error: %s)\n", line, text, flockwire_error());
  _Exit(1);
}

static flockwire_event await(flockwire_client* client, flockwire_event_kind kind) {
  flockwire_event event;
  const int64_t deadline = flockwire_now() + 20000000000;
  while (true) {
    while (flockwire_poll(client, &event)) {
      if (event.kind == kind) return event;
    }
    CHECK(flockwire_now() < deadline);
    flockwire_run_for(client, 0.002);
  }
}

static void check_entities(flockwire_client* client, const flockwire_payload* score) {
  const flockwire_pose start = {{1, 2, 3}, {1, 0, 0, 0}, {10, 0, 0}, {0, 0, 0}};
  const int64_t now = flockwire_now();
  const uint64_t own = flockwire_spawn(client, "from C", "cube", &start, now);
  CHECK(own != 0 && flockwire_set_custom(client, own, score));

  const uint64_t mirror = await(client, FLOCKWIRE_APPEARED).entity;
  flockwire_entity entity;
  CHECK(flockwire_find(client, mirror, &entity) && entity.owner == 0 && strcmp(entity.name, "mirror") == 0);
  CHECK(entity.latest.position_m[0] == 101 && entity.custom.size == 1 && entity.custom.bytes[0] == 42);
  flockwire_pose pose;
  CHECK(flockwire_pose_at(client, mirror, entity.sampled_at_ns + 500000000, &pose));
  CHECK(pose.position_m[0] > 105.5 && pose.position_m[0] < 106.5);
  CHECK(flockwire_pose_now(client, mirror, flockwire_now(), &pose) && pose.position_m[1] == 2);
  CHECK(flockwire_find(client, own, &entity) && entity.owner == flockwire_client_id(client));

  uint64_t ids[1];
  CHECK(flockwire_entities(client, ids, 1) == 2 && (ids[0] == own || ids[0] == mirror));
  CHECK(flockwire_update(client, own, &start, flockwire_now()));
  CHECK(!flockwire_update(client, mirror, &start, now) && strstr(flockwire_error(), "belongs to the server") != NULL);
  CHECK(flockwire_set_interest(client, 10, NULL, own) && await(client, FLOCKWIRE_VANISHED).entity == mirror);
  CHECK(flockwire_remove(client, own) && !flockwire_find(client, own, &entity));
}

int main(void) {
  const char* template_text = "version 2.0 { Score High 1 NotTrusted Unencoded { Total Single { Points U8 } } }";
  char address[32];
  snprintf(address, sizeof address, "127.0.0.1:%u", start_host(template_text));
  CHECK(flockwire_join(address, NULL) == NULL && strstr(flockwire_error(), "shared secret") != NULL);
  CHECK(flockwire_error_code() == 35); /* ErrorCode::wrong_secret */

  const flockwire_options options = {.name = "C", .secret = "sesame", .template_text = template_text};
  flockwire_client* client = flockwire_join(address, &options);
  CHECK(client != NULL);
  CHECK(llabs(flockwire_clock_offset_ns(client)) < 5000000000);

  const uint8_t points = 42;
  const flockwire_payload score = {"Score", &points, 1};
  const flockwire_payload unknown = {"Scare", &points, 1};
  CHECK(!flockwire_send(client, &unknown, 0, true) && flockwire_send(client, &score, 5, true));
  const flockwire_event echo = await(client, FLOCKWIRE_MESSAGE);
  CHECK(echo.channel == 5 && strcmp(echo.payload.type, "Score") == 0 && echo.payload.bytes[0] == 42);
  check_entities(client, &score);

  stop_host();
  CHECK(strcmp(await(client, FLOCKWIRE_DISCONNECTED).reason, "the server stopped") == 0);
  CHECK(!flockwire_run_for(client, 0));
  flockwire_leave(client);
  return 0;
}
