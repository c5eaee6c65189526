// The C part of session.cpp's program.

#include "check.h"

#include <flockwire/session/c_client.h>

#include <string.h>

void visit_from_c(const char* address) {
  flockwire_options options = {.name = "c", .secret = "wrong", .connect_timeout_s = 20};
  CHECK(flockwire_join(address, &options) == NULL && strlen(flockwire_error()) > 0);
  options.secret = "sesame";
  flockwire_client* client = flockwire_join(address, &options);
  CHECK(client != NULL && flockwire_client_id(client) != 0);

  const flockwire_pose pose = {.position_m = {4, 5, 6}, .attitude = {1, 0, 0, 0}};
  const uint64_t mine = flockwire_spawn(client, "balloon", "balloon.xml", &pose, flockwire_now());
  CHECK(mine != 0 && flockwire_update(client, mine, &pose, flockwire_now()));

  flockwire_event event = {.kind = FLOCKWIRE_CONNECTED};
  for (int turn = 0; event.kind != FLOCKWIRE_APPEARED; ++turn) {
    CHECK(turn < 2000);
    if (!flockwire_poll(client, &event)) CHECK(flockwire_run_for(client, 0.01));
  }
  flockwire_entity tower;
  CHECK(flockwire_find(client, event.entity, &tower) && strcmp(tower.model, "tower.xml") == 0);
  flockwire_pose now;
  CHECK(flockwire_pose_now(client, tower.id, flockwire_now(), &now) && now.position_m[2] > 2.99 &&
        now.position_m[2] < 3.01);
  CHECK(flockwire_run_for(client, 0.5));
  flockwire_leave(client);
}
