/* The messages that this rank is filling, or waiting to have answered. */
#include <stdlib.h>
#include <string.h>

#include "armci/routes/agent_wire.h"

enum { MOST_LANDINGS = 256, RIPE_BYTES = MESSAGE_BYTES / 2, WORTH_OVERLAPPING = 4096 };

/* Where a part of a reply goes. */
typedef struct {
    char *local;
    grt_shape packing;
} landing;

struct message {
    int number, rank;
    int unfinished; /* MPI requests; 0 while it is open */
    bool bulk_put;
    int64_t bytes, fetched;
    grt_request awaited; /* operations that the reply completes */
    grt_request carried; /* all of them */
    int landing_count;
    struct {
        alignas(16) char text[MESSAGE_BYTES];
        char reply[MESSAGE_BYTES];
        landing landings[MOST_LANDINGS];
    } * room;
};

static message pool[MESSAGES];
/* Those in use come first, oldest first. The latest to be freed is the next to be taken. */
static message *messages[MESSAGES];
static int in_use, open_count;

/* A reply that goes to one contiguous place is received there. */
static bool lands_directly(const message *m) {
    return m->landing_count == 1 && !m->room->landings[0].packing.levels;
}

static void finish_request(void *context) {
    message *m = context;
    if (--m->unfinished) return;
    char *part = m->room->reply;
    for (int i = 0; i < m->landing_count && !lands_directly(m); i++) {
        const landing *to = &m->room->landings[i];
        shape_copy(&to->packing, SIDE_REMOTE, part, to->local);
        part += shape_bytes(&to->packing);
    }
    int at = 0;
    while (messages[at] != m) at++;
    for (in_use--; at < in_use; at++) messages[at] = messages[at + 1];
    messages[in_use] = m;
}

static MPI_Request *request_of(message *m) {
    m->unfinished++;
    return engine_watch(finish_request, m);
}

void outbox_send(message *m) {
    *(message_header *)m->room->text = (message_header){grt_job.rank, m->number, (int32_t)m->bytes};
    open_count--;
    /* Sending first lets the receive be posted while the message travels. */
    MPI_Isend(m->room->text, (int)m->bytes, MPI_BYTE, m->rank, TAG_MESSAGE, agent_comm,
              request_of(m));
    MPI_Irecv(lands_directly(m) ? m->room->landings[0].local : m->room->reply, (int)m->fetched,
              MPI_BYTE, m->rank, TAG_REPLY + m->number, agent_comm, request_of(m));
}

void outbox_send_bulk(message *m, const char *data, int bytes, grt_request ticket) {
    m->bulk_put = true;
    grt_request_widen(&m->awaited, ticket);
    outbox_send(m);
    MPI_Isend(data, bytes, MPI_BYTE, m->rank, TAG_BULK + m->number, agent_comm, request_of(m));
}

static int count_to(int rank) {
    int count = 0;
    for (int i = 0; i < in_use; i++) count += messages[i]->rank == rank;
    return count;
}

void outbox_send_if_ripe(message *m, bool awaited) {
    if (grt_max(m->bytes, m->fetched) >= (awaited ? WORTH_OVERLAPPING : RIPE_BYTES) ||
        (awaited && count_to(m->rank) == 1))
        outbox_send(m);
}

bool outbox_flush(void) {
    for (int i = 0; open_count && i < in_use; i++)
        if (!messages[i]->unfinished) outbox_send(messages[i]);
    return in_use > 0;
}

static bool has_room(const message *m, int64_t bytes, int64_t fetched, bool bulk) {
    return m->bytes + (int64_t)sizeof(record) + grt_round_up(bytes, alignof(record)) <=
               MESSAGE_BYTES &&
           (bulk ? !m->landing_count
                 : m->fetched + fetched <= MESSAGE_BYTES && m->landing_count < MOST_LANDINGS);
}

message *outbox_open(int rank, int64_t bytes, int64_t fetched, bool bulk) {
    for (int i = in_use - 1; i >= 0; i--) {
        message *m = messages[i];
        if (m->rank != rank || m->unfinished) continue;
        if (has_room(m, bytes, fetched, bulk)) return m;
        outbox_send(m);
    }
    if (in_use == MESSAGES || count_to(rank) == MESSAGES_A_TARGET) return NULL;
    if (!messages[in_use]) { /* never used so far */
        messages[in_use] = &pool[in_use];
        pool[in_use] = (message){.number = in_use, .room = grt_new(1, sizeof *pool->room)};
    }
    message *m = messages[in_use++];
    *m = (message){
        .number = m->number, .rank = rank, .bytes = sizeof(message_header), .room = m->room};
    open_count++;
    return m;
}

char *outbox_append(message *m, record header, int64_t bytes, grt_request ticket) {
    record *at = (record *)(m->room->text + m->bytes);
    *at = header;
    at->bytes = (int32_t)(sizeof header + grt_round_up(bytes, alignof(record)));
    m->bytes += at->bytes;
    grt_request_widen(&m->carried, ticket);
    return (char *)(at + 1);
}

void outbox_expect(message *m, char *local, const grt_shape *packing, grt_request ticket) {
    grt_request_widen(&m->awaited, ticket);
    if (!packing) return;
    m->room->landings[m->landing_count++] = (landing){local, *packing};
    m->fetched += shape_bytes(packing);
}

int outbox_awaited(selection chosen, bool applied) {
    for (int i = 0; i < in_use; i++)
        if (selects(chosen, applied ? messages[i]->carried : messages[i]->awaited,
                    messages[i]->rank))
            return messages[i]->rank;
    return -1;
}

bool outbox_bulk_put_pending(int rank) {
    for (int i = 0; i < in_use; i++)
        if (messages[i]->bulk_put && messages[i]->rank == rank) return true;
    return false;
}

void outbox_stop(void) {
    for (int i = 0; i < MESSAGES; i++) free(pool[i].room);
    memset(pool, 0, sizeof pool);
    memset(messages, 0, sizeof messages);
}
