/* The target's side of the agent. It never waits: a message is taken only when there is room for
 * its reply, and a reply needs nothing from its receiver but MPI's progress. So ranks that flood
 * each other can't deadlock. */
#include <stdlib.h>
#include <string.h>

#include "armci/transport/agent/agent_wire.h"
#include "armci/transport/local/local.h"

typedef struct {
    char *message;
    bool arrived;
} inbox;

typedef struct reply {
    char *buffer;
    const char *data; /* the buffer, or the slab itself */
    int bytes, rank, number;
    struct reply *next_free;
} reply;

typedef struct {
    int64_t id;
    char *part;
} served_slab;

static inbox inboxes[INBOXES]; /* MPI fills them in the order in which they were posted */
static unsigned served, probed;
static reply replies[REPLIES], *free_replies;
static int replies_busy;
static served_slab *slabs; /* by rising id */
static int slab_count;

static int compare_ids(const void *a, const void *b) {
    int64_t left = ((const served_slab *)a)->id, right = ((const served_slab *)b)->id;
    return (left > right) - (left < right);
}

static served_slab *find_slab(int64_t id) {
    return bsearch(&(served_slab){id, NULL}, slabs, slab_count, sizeof *slabs, compare_ids);
}

void agent_serve_slab(const slab *s) {
    engine_lock();
    slabs = grt_extend(slabs, slab_count, 1, sizeof *slabs);
    slabs[slab_count++] = (served_slab){s->id, s->own};
    engine_unlock();
}

void agent_forget_slab(const slab *s) {
    engine_lock();
    served_slab *gone = find_slab(s->id);
    memmove(gone, gone + 1, (slabs + --slab_count - gone) * sizeof *slabs);
    engine_unlock();
}

static void note_arrival(void *context) { ((inbox *)context)->arrived = true; }

static void post_for_found(void) {
    for (int found; probed - served < INBOXES; probed++) {
        inbox *box = &inboxes[probed % INBOXES];
        MPI_Message claimed;
        MPI_Improbe(MPI_ANY_SOURCE, TAG_MESSAGE, agent_comm, &found, &claimed, MPI_STATUS_IGNORE);
        if (!found) return;
        MPI_Imrecv(box->message, MESSAGE_BYTES, MPI_BYTE, &claimed,
                   engine_watch(note_arrival, box));
    }
}

static void post(inbox *box) {
    box->arrived = false;
    if (!POST_AHEAD) return;
    MPI_Irecv(box->message, MESSAGE_BYTES, MPI_BYTE, MPI_ANY_SOURCE, TAG_MESSAGE, agent_comm,
              engine_watch(note_arrival, box));
}

static void free_reply(void *context) {
    reply *r = context;
    r->next_free = free_replies;
    free_replies = r;
    replies_busy--;
}

static void send_reply(void *context) {
    reply *r = context;
    MPI_Isend(r->data, r->bytes, MPI_BYTE, r->rank, TAG_REPLY + r->number, agent_comm,
              engine_watch(free_reply, r));
}

/* Where a record's packed data is, or goes: after its description, or in the reply. */
static char *data_of(const record *rec, char *after_description, int64_t bytes, reply *r) {
    if (!rec->fetches) return after_description;
    r->bytes += (int)bytes;
    return r->buffer + r->bytes - bytes;
}

static grt_action action_of(const record *rec) {
    bool adds = rec->verb == GRT_ACCUMULATE;
    return (grt_action){rec->verb, 0, rec->type, adds ? grt_types[rec->type].one : NULL};
}

static void apply_strided(const record *rec, local_place at, char *body, reply *r) {
    grt_shape shape = {.row = rec->size, .levels = rec->count};
    size_t description = rec->count * sizeof(grt_level);
    memcpy(shape.level, body, description);
    grt_action action = action_of(rec);
    local_strided(&action, at, data_of(rec, body + description, shape_bytes(&shape), r), &shape);
}

static void apply_list(const record *rec, local_place at, char *body, reply *r) {
    grt_list list = {(const int64_t *)body, rec->count, rec->size};
    grt_action action = action_of(rec);
    local_list(&action, at,
               data_of(rec, (char *)(list.offsets + list.count), list.count * list.size, r), &list);
}

static void apply_atomics(const record *rec, local_place at, char *body, reply *r) {
    int64_t bytes = (int64_t)rec->count * rec->size;
    char *operands = body + rec->count * sizeof(int64_t);
    grt_atomics atomics = {
        rec->verb, 0, rec->type, operands, operands + bytes, data_of(rec, NULL, bytes, r)};
    local_atomics(&atomics, at, (const int64_t *)body, rec->count);
}

/* False if the reply has to wait for bulk data. */
static bool apply(record *rec, reply *r) {
    const served_slab *s = find_slab(rec->slab);
    if (!s) {
        grt_set_message("rank %d reached into memory that has been freed", r->rank);
        grt_die("the agent");
    }
    local_place at = {s->part, rec->offset};
    char *body = (char *)(rec + 1);
    if (rec->kind == RECORD_STRIDED) apply_strided(rec, at, body, r);
    if (rec->kind == RECORD_LIST) apply_list(rec, at, body, r);
    if (rec->kind == RECORD_ATOMICS) apply_atomics(rec, at, body, r);
    if (rec->kind != RECORD_BULK) return true;
    if (rec->fetches) {
        r->data = at.part + at.offset;
        r->bytes = rec->size;
        return true;
    }
    MPI_Irecv(at.part + at.offset, rec->size, MPI_BYTE, r->rank, TAG_BULK + r->number, agent_comm,
              engine_watch(send_reply, r));
    return false;
}

static void serve(char *text) {
    const message_header *header = (const message_header *)text;
    reply *r = free_replies;
    free_replies = r->next_free;
    replies_busy++;
    if (!r->buffer) r->buffer = grt_new(MESSAGE_BYTES, 1);
    *r = (reply){r->buffer, r->buffer, 0, header->origin, header->number, NULL};
    bool ready = true;
    for (int at = sizeof *header; at < header->bytes; at += ((record *)(text + at))->bytes) {
        ready = apply((record *)(text + at), r);
        atomic_thread_fence(memory_order_release); /* a flag shows after the data before it */
    }
    if (header->one_way)
        free_reply(r);
    else if (ready)
        send_reply(r);
}

bool serve_arrivals(void) {
    for (inbox *box; free_replies && (box = &inboxes[served % INBOXES])->arrived; served++) {
        serve(box->message);
        post(box);
    }
    if (POST_AHEAD) return replies_busy > 0;
    post_for_found();
    return replies_busy > 0 || probed != served;
}

void serve_start(void) {
    served = probed = 0;
    free_replies = NULL;
    replies_busy = REPLIES;
    for (int i = 0; i < REPLIES; i++) free_reply(&replies[i]);
    for (int i = 0; i < INBOXES; i++) {
        inboxes[i].message = grt_new(MESSAGE_BYTES, 1);
        post(&inboxes[i]);
    }
}

void serve_stop(void) {
    for (int i = 0; i < INBOXES; i++) free(inboxes[i].message);
    for (int i = 0; i < REPLIES; i++) free(replies[i].buffer);
    memset(replies, 0, sizeof replies);
    free(slabs);
    slabs = NULL;
    slab_count = 0;
}
