#ifndef FLOCKWIRE_SESSION_C_CLIENT_H
#define FLOCKWIRE_SESSION_C_CLIENT_H

/* A client of the native protocol for C99, and for languages that call C. Use each client from one thread.
 * Calls that can fail return false, 0 or NULL, and flockwire_error() then says why. Times are flockwire_now()'s. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): these are C's conventions. */
typedef struct flockwire_client flockwire_client;

/* Zero it first: every field may be left so. */
typedef struct flockwire_options {
  const char* name;
  const char* secret;
  /* 64 hex digits. Without it, the server is trusted on first use. */
  const char* server_key;
  /* The text of the template. Without it, any server's template is accepted. */
  const char* template_text;
  double connect_timeout_s;
  bool report_updates;
  /* Keeps this client's key, so that it has the same identity in each run. It is made if absent. */
  const char* key_file;
} flockwire_options;

typedef struct flockwire_pose {
  double position_m[3];
  /* w, x, y, z: from body to world. */
  double attitude[4];
  double velocity_mps[3];
  double body_rate_radps[3];
} flockwire_pose;

/* A message or custom state. `type` is the name of one of the template's messages, with `bytes` in the native
 * encoding, or NULL for plain bytes. */
typedef struct flockwire_payload {
  const char* type;
  const uint8_t* bytes;
  size_t size;
} flockwire_payload;

/* Its pointers are valid until the next call that takes the client as not const. */
typedef struct flockwire_entity {
  uint64_t id;
  /* 0 is the server. */
  uint32_t owner;
  const char* name;
  const char* model;
  flockwire_pose latest;
  int64_t sampled_at_ns;
  flockwire_payload custom;
} flockwire_entity;

typedef enum flockwire_event_kind {
  FLOCKWIRE_CONNECTED,
  FLOCKWIRE_DISCONNECTED,
  FLOCKWIRE_JOINED,
  FLOCKWIRE_LEFT,
  FLOCKWIRE_APPEARED,
  FLOCKWIRE_VANISHED,
  FLOCKWIRE_UPDATED,
  FLOCKWIRE_TRANSFERRED,
  FLOCKWIRE_REVOKED,
  FLOCKWIRE_MESSAGE
} flockwire_event_kind;

/* As native::Event. Its pointers are valid until the next flockwire_poll(). */
typedef struct flockwire_event {
  flockwire_event_kind kind;
  uint32_t client;
  uint64_t entity;
  const char* name;
  const char* reason;
  uint8_t channel;
  flockwire_payload payload;
} flockwire_event;
/* NOLINTEND(readability-identifier-naming) */

/* This thread's last failure. */
const char* flockwire_error(void);
/* Its kind: one of the numbers of flockwire::ErrorCode, in <flockwire/core/result.hpp>. */
int flockwire_error_code(void);
/* Nanoseconds on a steady clock. */
int64_t flockwire_now(void);

/* Waits until connected to "HOST[:PORT]", or with NULL to the first server found on the LAN. `options` may be NULL. */
flockwire_client* flockwire_join(const char* server, const flockwire_options* options);
/* Says goodbye and frees the client. */
void flockwire_leave(flockwire_client* client);
/* Sends and receives for that long; with 0 it never waits. False once the connection has ended. */
bool flockwire_run_for(flockwire_client* client, double seconds);
/* False if nothing more has happened. */
bool flockwire_poll(flockwire_client* client, flockwire_event* event);
uint32_t flockwire_client_id(const flockwire_client* client);
/* The server's clock minus flockwire_now(). */
int64_t flockwire_clock_offset_ns(const flockwire_client* client);

uint64_t flockwire_spawn(flockwire_client* client, const char* name, const char* model, const flockwire_pose* pose,
                         int64_t sampled_at_ns);
bool flockwire_update(flockwire_client* client, uint64_t entity, const flockwire_pose* pose, int64_t sampled_at_ns);
bool flockwire_set_custom(flockwire_client* client, uint64_t entity, const flockwire_payload* custom);
bool flockwire_remove(flockwire_client* client, uint64_t entity);

/* Writes up to `capacity` ids, and returns how many entities there are. */
size_t flockwire_entities(const flockwire_client* client, uint64_t* ids, size_t capacity);
bool flockwire_find(const flockwire_client* client, uint64_t entity, flockwire_entity* found);
/* What to draw this frame. */
bool flockwire_pose_now(flockwire_client* client, uint64_t entity, int64_t now_ns, flockwire_pose* pose);
/* The best estimate for a moment, as a hit check needs. */
bool flockwire_pose_at(const flockwire_client* client, uint64_t entity, int64_t when_ns, flockwire_pose* pose);

/* Within `range_m` of the entity `around`, or of `centre_m` (which may be NULL) while there is no such entity.
 * A negative range means everything. */
bool flockwire_set_interest(flockwire_client* client, double range_m, const double* centre_m, uint64_t around);
bool flockwire_send(flockwire_client* client, const flockwire_payload* message, uint8_t channel, bool reliable);

#ifdef __cplusplus
}
#endif

#endif
