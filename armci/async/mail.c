/* On a node, the room in the target's ring is a sender's credit. Between nodes, a message that ends
 * a stretch of CREDIT_BYTES is sent synchronously: MPI completes it only when the target has read
 * all but the last few before it. A lane has only so many of those under way. */
#include "armci/async/mail.h"

#include <stdlib.h>

#include "armci/collectives/collective.h"
#include "armci/memory/heap.h"

enum {
    NEAR_BATCH = 4096, /* small enough that the reader works while the writer does */
    CREDIT_BYTES = 32 << 10,
    MESSAGE_WEIGHT = 256, /* what MPI keeps for any message that has come early */
    MOST_SENDING = 4,     /* in a lane */
    MOST_BATCHES = 2 * LANES,
    SPARE_BATCHES = 32,
    INBOXES = 2,
    MAIL_TAG = 32001
};

lane mail_lanes[LANES];
bool mail_held;
static lane *busy_lanes;
static batch *spare;
static int batches_in_use, spare_count;

static grt_segment *rings; /* on the node's group, whose ranks are the world's node ranks */
static batch *inboxes[INBOXES];
static unsigned inboxes_read;

static ring *ring_of(int world_rank) {
    int node_rank = grt_job.world->node_rank[world_rank];
    return node_rank < 0 ? NULL : (ring *)grt_address((grt_place){rings, node_rank, 0});
}

/* ---- batches ---- */

static batch *new_batch(void) {
    batch *b = spare;
    batches_in_use++;
    if (!b) return grt_new(1, sizeof *b + LARGEST_RECORD);
    spare = b->next;
    spare_count--;
    return b;
}

static void free_batch(batch *b) {
    batches_in_use--;
    if (spare_count == SPARE_BATCHES) {
        free(b);
        return;
    }
    b->next = spare;
    spare = b;
    spare_count++;
}

static void close_batch(lane *l) {
    batch *b = l->open;
    l->open = b->next = NULL;
    *(l->first ? &l->last->next : &l->first) = b;
    l->last = b;
    l->waiting++;
}

/* ---- sending ---- */

static void collect_sent(lane *l) {
    for (batch **link = &l->sending; *link;) {
        batch *b = *link;
        int sent;
        MPI_Test(&b->request, &sent, MPI_STATUS_IGNORE);
        if (!sent) {
            link = &b->next;
            continue;
        }
        *link = b->next;
        l->awaited--;
        free_batch(b);
    }
}

static void send_far(lane *l, batch *b) {
    if (!l->unconfirmed_bytes) l->unconfirmed_rank = b->rank;
    bool counted = l->unconfirmed_rank == b->rank;
    if (counted) l->unconfirmed_bytes += b->bytes + MESSAGE_WEIGHT;
    bool confirms = !counted || l->unconfirmed_bytes >= CREDIT_BYTES;
    if (counted && confirms) l->unconfirmed_bytes = 0;
    (confirms ? MPI_Issend : MPI_Isend)(b->text, b->bytes, MPI_BYTE, b->rank, MAIL_TAG,
                                        grt_job.world->comm, &b->request);
    b->next = l->sending;
    l->sending = b;
    l->awaited++;
}

static void send_waiting(lane *l) {
    collect_sent(l);
    for (batch *b; !mail_held && (b = l->first);) {
        ring *near = ring_of(b->rank);
        if (near ? !ring_write(near, (letter){grt_job.rank, b->bytes, b->text})
                 : l->awaited == MOST_SENDING)
            return;
        l->first = b->next;
        l->waiting--;
        if (near)
            free_batch(b);
        else
            send_far(l, b);
    }
}

char *mail_start_batch(int rank, int bytes, bool on_credit) {
    lane *l = &mail_lanes[(unsigned)rank % LANES];
    if (on_credit && l->waiting >= MOST_WAITING) return NULL;
    if (l->open) close_batch(l);
    send_waiting(l);
    if (on_credit && (l->waiting >= MOST_WAITING || batches_in_use >= MOST_BATCHES)) return NULL;
    batch *b = l->open = new_batch();
    b->rank = rank;
    b->bytes = bytes;
    b->room = ring_of(rank) && !l->waiting ? NEAR_BATCH : LARGEST_RECORD;
    if (!l->busy) {
        l->busy = true;
        l->next_busy = busy_lanes;
        busy_lanes = l;
    }
    return b->text;
}

/* A batch stays open while others wait before it, so a call that can't leave costs only its bytes.
 */
void mail_flush(void) {
    for (lane **link = &busy_lanes; *link;) {
        lane *l = *link;
        if (l->first || !l->open) send_waiting(l);
        if (l->open && !l->first) {
            close_batch(l);
            send_waiting(l);
        }
        l->busy = l->open || l->first || l->sending;
        if (l->busy)
            link = &l->next_busy;
        else
            *link = l->next_busy;
    }
}

/* ---- receiving ---- */

static void post(batch *inbox) {
    inbox->request = MPI_REQUEST_NULL;
    if (!POST_AHEAD) return;
    MPI_Irecv(inbox->text, LARGEST_RECORD, MPI_BYTE, MPI_ANY_SOURCE, MAIL_TAG, grt_job.world->comm,
              &inbox->request);
}

static bool receive_far(void read(letter l)) {
    batch *inbox = inboxes[inboxes_read % INBOXES];
    MPI_Status status;
    int arrived;
    if (inbox->request == MPI_REQUEST_NULL) {
        MPI_Message claimed;
        MPI_Improbe(MPI_ANY_SOURCE, MAIL_TAG, grt_job.world->comm, &arrived, &claimed, &status);
        if (!arrived) return false;
        MPI_Imrecv(inbox->text, LARGEST_RECORD, MPI_BYTE, &claimed, &inbox->request);
    }
    MPI_Test(&inbox->request, &arrived, &status);
    if (!arrived) return false;
    MPI_Get_count(&status, MPI_BYTE, &inbox->bytes);
    read((letter){status.MPI_SOURCE, inbox->bytes, inbox->text});
    inboxes_read++;
    post(inbox);
    return true;
}

bool mail_receive(void read(letter l)) {
    ring *own = ring_of(grt_job.rank);
    letter l;
    bool near = ring_peek(own, &l);
    if (near) {
        read(l);
        ring_drop(own, l);
    }
    return (grt_job.nodes > 1 && receive_far(read)) || near;
}

/* ---- life ---- */

int mail_open(void) {
    int status = grt_agree(
        grt_job.world, grt_allocate_known(grt_job.node, sizeof(ring), sizeof(ring), true, &rings));
    if (status) {
        grt_free(rings);
        return status;
    }
    for (int i = 0; grt_job.nodes > 1 && i < INBOXES; i++) post(inboxes[i] = new_batch());
    inboxes_read = 0;
    return 0;
}

void mail_close(void) {
    grt_waiter waiter = grt_waiter_for("the last remote calls to leave", GRT_ANY_RANK);
    while (mail_flush(), busy_lanes) grt_pause(&waiter);
    for (int i = 0; grt_job.nodes > 1 && i < INBOXES; i++) {
        if (POST_AHEAD) MPI_Cancel(&inboxes[i]->request);
        MPI_Wait(&inboxes[i]->request, MPI_STATUS_IGNORE);
        free_batch(inboxes[i]);
    }
    while (spare) free(new_batch());
    for (int i = 0; i < LANES; i++) mail_lanes[i] = (lane){0};
    batches_in_use = 0;
    grt_free(rings);
}
