/* A mutex is a ticket lock in one word: the ticket being served, above the length of the queue.
 * Joining and leaving are each one add, which every route keeps atomic against loads. */
#include "armci/sync/mutex.h"

#include <pthread.h>
#include <stdlib.h>

#include "armci/base/spinlock.h"
#include "armci/collectives/collective.h"
#include "armci/sync/sync.h"
#include "armci/transport/transfer.h"

enum { QUEUE_BITS = 24 };
static const uint64_t queue_mask = (1U << QUEUE_BITS) - 1, ticket_mask = UINT64_MAX >> QUEUE_BITS;

typedef struct {
    int host, index;
    pthread_t thread;
} holding;

struct grt_mutexes {
    grt_segment *segment;
    spinlock guard; /* of the list of those that this rank holds */
    holding *held;
    int held_count, held_room;
};

int grt_mutexes_create(grt_group *group, int count, grt_mutexes **mutexes) {
    grt_segment *segment;
    GRT_TRY(grt_allocate(group, (int64_t)count * GRT_CACHE_LINE, &segment));
    *mutexes = grt_new(1, sizeof **mutexes);
    (*mutexes)->segment = segment;
    return 0;
}

void grt_mutexes_destroy(grt_mutexes *mutexes) {
    grt_sync(mutexes->segment->group);
    grt_free(mutexes->segment);
    free(mutexes->held);
    free(mutexes);
}

static grt_place word_of(const grt_mutexes *mutexes, int host, int index) {
    return (grt_place){mutexes->segment, host, (int64_t)index * GRT_CACHE_LINE};
}

static holding *find_held(grt_mutexes *mutexes, int host, int index) {
    for (int i = mutexes->held_count - 1; i >= 0; i--)
        if (mutexes->held[i].host == host && mutexes->held[i].index == index)
            return &mutexes->held[i];
    return NULL;
}

static void note_held(grt_mutexes *mutexes, int host, int index) {
    spinlock_acquire(&mutexes->guard);
    if (mutexes->held_count == mutexes->held_room)
        mutexes->held = grt_extend(mutexes->held, mutexes->held_room++, 1, sizeof(holding));
    mutexes->held[mutexes->held_count++] = (holding){host, index, pthread_self()};
    spinlock_release(&mutexes->guard);
}

/* A group on one node needs nothing but the processor's own atomics. */
static uint64_t add(grt_place word, uint64_t amount) {
    _Atomic uint64_t *near = word.segment->group->nodes == 1 ? (void *)grt_address(word) : NULL;
    if (!near) return (uint64_t)grt_fetch_add(word, GRT_INT64, (int64_t)amount, 0);
    return amount ? atomic_fetch_add(near, amount) : atomic_load(near);
}

static void await_turn(grt_place word, uint64_t seen) {
    const double seconds_a_holder = 10e-6;
    uint64_t ticket = (seen >> QUEUE_BITS) + (seen & queue_mask), ahead;
    grt_waiter waiter = grt_waiter_for("a mutex", word.segment->group->world_rank[word.rank]);
    while ((ahead = (ticket - (seen >> QUEUE_BITS)) & ticket_mask)) {
        /* Those further back ask less often, so the host's load doesn't grow with the queue. */
        bool patient = ahead > 1 && !grt_address(word);
        double until = patient ? grt_now() + seconds_a_holder * (double)(ahead - 1) : 0;
        do grt_pause(&waiter);
        while (patient && grt_now() < until);
        seen = add(word, 0);
    }
}

int grt_lock(grt_mutexes *mutexes, int host, int index) {
    GRT_TRY(grt_check_may_block("take a mutex"));
    spinlock_acquire(&mutexes->guard);
    const holding *held = find_held(mutexes, host, index);
    bool again = held && pthread_equal(held->thread, pthread_self());
    spinlock_release(&mutexes->guard);
    if (again) return GRT_FAIL(ARMCIX_ERR_STATE, "the caller already holds this mutex");

    grt_place word = word_of(mutexes, host, index);
    await_turn(word, add(word, 1));
    note_held(mutexes, host, index);
    return 0;
}

int grt_unlock(grt_mutexes *mutexes, int host, int index) {
    spinlock_acquire(&mutexes->guard);
    holding *held = find_held(mutexes, host, index);
    if (held) *held = mutexes->held[--mutexes->held_count];
    spinlock_release(&mutexes->guard);
    if (!held) return GRT_FAIL(ARMCIX_ERR_STATE, "the caller does not hold this mutex");

    grt_deliver(GRT_ANY_RANK);
    atomic_thread_fence(memory_order_release);
    const uint64_t serve_next = queue_mask; /* one more served, and one less in the queue */
    grt_place word = word_of(mutexes, host, index);
    if (word.segment->group->nodes == 1) {
        add(word, serve_next);
        return 0;
    }
    grt_request request = {0};
    grt_atomics leave = {
        GRT_ATOMIC_ADD, GRT_BLOCKING | GRT_URGENT, GRT_INT64, &serve_next, NULL, NULL};
    grt_start_atomics(&leave, word, &(int64_t){0}, 1, &request);
    grt_wait(request);
    return 0;
}
