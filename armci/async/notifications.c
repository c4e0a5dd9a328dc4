/* The processor's atomics don't exclude a route's, so a counter is two sums that only rise: one for
 * the ranks of its node, and one for the others. Its owner writes neither, and keeps a third of
 * what it has taken. */
#include "armci/async/notifications.h"

#include <stdlib.h>

#include "armci/collectives/collective.h"
#include "armci/transport/route.h"
#include "armci/transport/transfer.h"

enum { MOST_SETS = 1024 };
static const int64_t most_counters = INT64_C(1) << 40, largest_amount = INT64_C(1) << 48;

typedef struct {
    _Atomic uint64_t near, far;
} counter;

typedef struct {
    _Atomic int handle;
    int64_t count;
    grt_segment *segment;
    counter *own;
    _Atomic uint64_t *taken;
} counter_set;

static counter_set sets[MOST_SETS];
static int last_handle;

static counter_set *set_of(ARMCIX_Notifications handle) {
    return &sets[(unsigned)handle % MOST_SETS];
}

static int check_set(ARMCIX_Notifications handle) {
    GRT_TRY(check_running());
    if (GRT_LIKELY(handle > 0 && set_of(handle)->handle == handle)) return 0;
    return GRT_FAIL(ARMCIX_ERR_HANDLE,
                    "the set of notifications %d was destroyed, or never created", handle);
}

int notification_check(ARMCIX_Notifications set, int64_t number) {
    GRT_TRY(check_set(set));
    if (GRT_LIKELY((uint64_t)number < (uint64_t)set_of(set)->count)) return 0;
    return GRT_FAIL(ARMCIX_ERR_INDEX, "the notification number is %lld, but must be in 0..%lld",
                    (long long)number, (long long)set_of(set)->count - 1);
}

static int check_amount(int64_t amount) {
    if (GRT_LIKELY(amount >= 1 && amount <= largest_amount)) return 0;
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the amount is %lld, but must be in 1..2^48",
                    (long long)amount);
}

/* ---- life ---- */

static int choose_handle(int *handle) {
    for (int tried = 0; tried < MOST_SETS; tried++) {
        *handle = (int)(((int64_t)last_handle + tried) % INT32_MAX) + 1;
        if (!set_of(*handle)->handle) return 0;
    }
    return GRT_FAIL(ARMCIX_ERR_MEMORY, "%d sets of notifications exist already; destroy some first",
                    MOST_SETS);
}

static int check_creation(int64_t count, const ARMCIX_Notifications *set) {
    GRT_TRY(check_pointer(set, "the new set"));
    if (count >= 1 && count <= most_counters) return 0;
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                    "the number of notifications is %lld, but must be in 1..2^40",
                    (long long)count);
}

static int create(int64_t count, ARMCIX_Notifications *set) {
    GRT_TRY(check_running());
    int handle = 0, status = check_creation(count, set);
    if (!status) status = choose_handle(&handle);
    /* Ranks that were started on other communicators before have had other handles. */
    int64_t agreed[] = {count, status ? 0 : -count, handle};
    GRT_TRY(grt_agree_max(grt_job.world, status, agreed, GRT_COUNT_OF(agreed)));
    if (agreed[0] != -agreed[1])
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the ranks ask for %lld to %lld notifications",
                        (long long)-agreed[1], (long long)agreed[0]);

    /* What has been taken lies behind the counters, on cache lines of its own. */
    int64_t shared = grt_round_up(count * (int64_t)sizeof(counter), 2 * GRT_CACHE_LINE);
    int64_t bytes = shared + count * (int64_t)sizeof(uint64_t);
    counter_set *made = set_of((int)agreed[2]);
    GRT_TRY(grt_allocate_known(grt_job.world, bytes, bytes, true, &made->segment));
    made->count = count;
    made->own = (counter *)grt_own_block(made->segment);
    made->taken = (_Atomic uint64_t *)((char *)made->own + shared);
    made->handle = *set = last_handle = (int)agreed[2];
    return 0;
}

static void release(counter_set *set) {
    set->handle = 0;
    grt_free(set->segment);
}

static int destroy(ARMCIX_Notifications set) {
    GRT_TRY(check_running());
    int64_t agreed[] = {set, -(int64_t)set};
    grt_deliver(GRT_ANY_RANK);
    GRT_TRY(grt_agree_max(grt_job.world, check_set(set), agreed, GRT_COUNT_OF(agreed)));
    if (agreed[0] != -agreed[1])
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the ranks passed different sets of notifications");
    release(set_of(set));
    return 0;
}

int ARMCIX_Notifications_create(int64_t count, ARMCIX_Notifications *set) {
    return GRT_NAMED(create(count, set));
}

int ARMCIX_Notifications_destroy(ARMCIX_Notifications set) { return GRT_NAMED(destroy(set)); }

void notifications_close(void) {
    for (int i = 0; i < MOST_SETS; i++)
        if (sets[i].handle) release(&sets[i]);
}

/* ---- raising ---- */

static grt_place place_of(ARMCIX_Notifications set, int64_t number, int rank) {
    return (grt_place){set_of(set)->segment, rank, number * (int64_t)sizeof(counter)};
}

void notification_prepare(ARMCIX_Notifications set, int64_t number, int rank) {
    grt_prefetch_to_write(grt_address(place_of(set, number, rank)));
}

void notification_raise(ARMCIX_Notifications set, int64_t number, int64_t amount, int rank,
                        unsigned flags) {
    grt_place place = place_of(set, number, rank);
    counter *near = (counter *)grt_address(place);
    if (near) {
        if (route_in_use == GRT_ROUTE_RMA) grt_deliver(rank); /* accumulates went through MPI */
        atomic_fetch_add(&near->near, amount);
        return;
    }
    grt_atomics add = {GRT_ATOMIC_ADD, GRT_ORDERED | GRT_URGENT | flags, GRT_INT64,
                       .operands = &amount};
    grt_start_atomics(&add, place, &(int64_t){offsetof(counter, far)}, 1, &(grt_request){0});
}

int ARMCIX_Notify(ARMCIX_Notifications set, int64_t number, int64_t amount, int rank) {
    GRT_TRY(notification_check(set, number));
    GRT_TRY(check_amount(amount));
    GRT_TRY(check_proc(rank, "the rank"));
    return GRT_NAMED((notification_raise(set, number, amount, rank, GRT_ONE_WAY), 0));
}

/* ---- taking ---- */

/* Takes `amount` if it is there, or with 0 all that is. Gives what it took. */
GRT_INLINE int64_t take(const counter_set *set, int64_t number, int64_t amount) {
    const counter *c = &set->own[number];
    uint64_t taken = atomic_load_explicit(&set->taken[number], memory_order_acquire);
    for (;;) {
        int64_t held = (int64_t)(atomic_load_explicit(&c->near, memory_order_acquire) +
                                 atomic_load_explicit(&c->far, memory_order_acquire) - taken);
        if (held < amount || held <= 0) return 0;
        if (amount) held = amount;
        if (atomic_compare_exchange_weak(&set->taken[number], &taken, taken + held)) return held;
    }
}

int ARMCIX_Notified(ARMCIX_Notifications set, int64_t number, int64_t amount, double timeout) {
    patience p;
    GRT_TRY(notification_check(set, number));
    GRT_TRY(check_amount(amount));
    GRT_TRY(patience_begin(&p, __func__, "a notification", timeout));
    while (!take(set_of(set), number, amount)) GRT_TRY(patience_turn(&p));
    return 0;
}

static int check_range(ARMCIX_Notifications set, int64_t first, int64_t count) {
    GRT_TRY(notification_check(set, first));
    if (count >= 1 && count <= set_of(set)->count - first) return 0;
    return GRT_FAIL(ARMCIX_ERR_INDEX,
                    "the count of notifications from number %lld is %lld, but must be in 1..%lld",
                    (long long)first, (long long)count, (long long)(set_of(set)->count - first));
}

int ARMCIX_Notified_any(ARMCIX_Notifications set, int64_t first, int64_t count, int64_t *number,
                        int64_t *amount, double timeout) {
    /* Going on from the last one found keeps a busy counter from starving the others. */
    static _Thread_local int64_t last_found;
    patience p;
    GRT_TRY(check_range(set, first, count));
    GRT_TRY(check_pointer(number, "the place for the number"));
    GRT_TRY(patience_begin(&p, __func__, "a notification", timeout));
    for (;;) {
        for (int64_t tried = 0, at = last_found; tried < count; tried++) {
            if (++at < first || at >= first + count) at = first;
            int64_t held = take(set_of(set), at, 0);
            if (!held) continue;
            *number = last_found = at;
            if (amount) *amount = held;
            return 0;
        }
        GRT_TRY(patience_turn(&p));
    }
}
