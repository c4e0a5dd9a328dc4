/* What the parts of the agent share. All of it runs under the engine's lock.
 *
 * A message is a header and records. Its target applies them in order and sends one reply, with
 * whatever they fetched. The reply also tells the origin that the writes are visible, and returns
 * its credit: a rank has only so many messages under way, and fewer to any one target.
 *
 * A one-way message goes without that reply, which would cost as much as the message itself. The
 * next reply from its target vouches for it too, and a fence asks for one if need be. */
#ifndef ARMCI_TRANSPORT_AGENT_AGENT_WIRE_H
#define ARMCI_TRANSPORT_AGENT_AGENT_WIRE_H

#include "armci/transport/agent/agent.h"

enum {
    MESSAGE_BYTES = (64 << 10) - 256,  /* TCP transports send up to 64 KiB without a handshake */
    PIECE_BYTES = MESSAGE_BYTES - 256, /* of data in one record */
    MESSAGES = 48,                     /* open or under way from one rank */
    MESSAGES_A_TARGET = 8,
    INBOXES = 4,
    REPLIES = 16 /* under way from one rank */
};

/* Each of a rank's messages has a number, which tags its reply and its bulk data. */
enum { TAG_MESSAGE = 0, TAG_REPLY = 1, TAG_BULK = TAG_REPLY + MESSAGES };

typedef struct {
    alignas(16) int32_t origin;
    int32_t number;
    int32_t bytes; /* this header included */
    bool one_way;
} message_header;

typedef enum {
    RECORD_STRIDED, /* `count` grt_levels, then the packed data of a write */
    RECORD_LIST,    /* `count` offsets, then the data of a write */
    RECORD_ATOMICS, /* `count` offsets, operands, then expected values */
    RECORD_BULK     /* `size` contiguous bytes that MPI moves without a copy; ends its message */
} record_kind;

typedef struct {
    alignas(16) uint8_t kind;
    uint8_t verb; /* a grt_verb, or a grt_atomic_op */
    uint8_t type;
    uint8_t fetches;
    int32_t bytes; /* to the next record */
    int64_t slab, offset;
    int32_t size; /* of a row or an item */
    int32_t count;
} record;

/* ---- agent.c ---- */

extern MPI_Comm agent_comm;

void engine_lock(void);
void engine_unlock(void);

/* Room for an MPI request, to be filled at once; `done` is called when it has completed. */
MPI_Request *engine_watch(void (*done)(void *), void *context);

/* A long transfer has started, and the thread should see it through. */
void engine_wake(void);

/* ---- agent_serve.c ---- */

void serve_start(void);
void serve_stop(void);

/* Applies the messages that have come. True if there are replies under way. */
bool serve_arrivals(void);

/* ---- agent_outbox.c ---- */

typedef struct message message;

/* The open message to a rank, with room for a record of `bytes` that fetches `fetched`. NULL if
 * there is no credit now. A bulk record needs a message that fetches nothing else. */
message *outbox_open(int rank, int64_t bytes, int64_t fetched, bool bulk);

/* Appends a record, and gives the `bytes` after its header to fill. */
char *outbox_append(message *m, record header, int64_t bytes, grt_request ticket);

/* The latest record's results go to the remote side of `packing` at `local`, and complete `ticket`.
 */
void outbox_expect(message *m, char *local, const grt_shape *packing, grt_request ticket);

/* Sends a message whose latest record is a bulk put of `data`. */
void outbox_send_bulk(message *m, const char *data, int bytes, grt_request ticket);

void outbox_send(message *m);

/* The same without asking for a reply, if nothing in the message needs one and credit allows. */
void outbox_send_one_way(message *m);

/* Sends a message if more records are unlikely to save anything. */
void outbox_send_if_ripe(message *m, bool awaited);

/* Sends all open messages. True if any message is under way. */
bool outbox_flush(void);

/* The rank that a chosen operation still waits for, or -1. With `applied`, writes count until they
 * are visible. */
int outbox_awaited(selection chosen, bool applied);

bool outbox_bulk_put_pending(int rank);
void outbox_stop(void);

/* ---- agent_encode.c ---- */

/* Encodes what was waiting for credit. */
void encode_backlog(void);

#endif
