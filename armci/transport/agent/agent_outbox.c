/* The messages that this rank is filling, or waiting to have answered. */
#include <stdlib.h>
#include <string.h>

#include "armci/transport/agent/agent_wire.h"

enum { MOST_LANDINGS = 256, RIPE_BYTES = MESSAGE_BYTES / 8 * 7, WORTH_OVERLAPPING = 4096 };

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

/* The one-way messages to a rank since the last that asked for a reply. Their limits are credit
 * too. */
enum { MOST_UNCONFIRMED = 64, ONE_WAY_MESSAGES = 128 };
typedef struct {
    int rank, messages;
    int64_t bytes;
    grt_request carried;
} unconfirmed;

static unconfirmed debts[MOST_UNCONFIRMED];
static int debt_count;

static unconfirmed *debt_to(int rank) {
    unconfirmed *debt = debts;
    while (debt < debts + debt_count && debt->rank != rank) debt++;
    return debt;
}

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

static void dispatch(message *m, bool one_way) {
    *(message_header *)m->room->text =
        (message_header){grt_job.rank, m->number, (int32_t)m->bytes, one_way};
    open_count--;
    MPI_Isend(m->room->text, (int)m->bytes, MPI_BYTE, m->rank, TAG_MESSAGE, agent_comm,
              request_of(m));
}

void outbox_send(message *m) {
    dispatch(m, false); /* first, so that the receive is posted while the message travels */
    unconfirmed *debt = debt_to(m->rank);
    if (debt < debts + debt_count) {
        grt_request_widen(&m->carried, debt->carried);
        *debt = debts[--debt_count];
    }
    MPI_Irecv(lands_directly(m) ? m->room->landings[0].local : m->room->reply, (int)m->fetched,
              MPI_BYTE, m->rank, TAG_REPLY + m->number, agent_comm, request_of(m));
}

void outbox_send_one_way(message *m) {
    unconfirmed *debt = debt_to(m->rank);
    bool known = debt < debts + debt_count;
    if (m->awaited.last || debt == debts + MOST_UNCONFIRMED ||
        (known && (debt->messages == ONE_WAY_MESSAGES || debt->bytes > MESSAGE_BYTES))) {
        outbox_send(m);
        return;
    }
    dispatch(m, true);
    if (!known) debts[debt_count++] = (unconfirmed){.rank = m->rank};
    debt->messages++;
    debt->bytes += m->bytes;
    grt_request_widen(&debt->carried, m->carried);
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
    m->room->landings[m->landing_count++] = (landing){local, *packing};
    m->fetched += shape_bytes(packing);
}

/* Asks for the replies that chosen writes went without. Gives a rank that can't be asked yet. */
static int ask_to_confirm(selection chosen) {
    int unasked = -1;
    for (int i = debt_count - 1; i >= 0; i--) {
        if (!selects(chosen, debts[i].carried, debts[i].rank)) continue;
        message *m = outbox_open(debts[i].rank, 0, 0, false);
        if (m)
            outbox_send(m);
        else if (i < debt_count)
            unasked = debts[i].rank;
    }
    return unasked;
}

int outbox_awaited(selection chosen, bool applied) {
    int unasked = applied ? ask_to_confirm(chosen) : -1;
    for (int i = 0; i < in_use; i++)
        if (selects(chosen, applied ? messages[i]->carried : messages[i]->awaited,
                    messages[i]->rank))
            return messages[i]->rank;
    return unasked;
}

bool outbox_bulk_put_pending(int rank) {
    for (int i = 0; i < in_use; i++)
        if (messages[i]->bulk_put && messages[i]->rank == rank) return true;
    return false;
}

void outbox_stop(void) {
    for (int i = 0; i < MESSAGES; i++) free(pool[i].room);
    debt_count = 0;
    memset(pool, 0, sizeof pool);
    memset(messages, 0, sizeof messages);
}
