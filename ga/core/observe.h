/* What a program does with the library. Totals for each kind of transfer are always kept. Times,
 * and figures for each call and array, are kept only while a setting asks for them. */
#ifndef GA_CORE_OBSERVE_H
#define GA_CORE_OBSERVE_H

#include <stdatomic.h>

#include "ga/core/array.h"

typedef enum {
    TALLY_GET, /* the first three in the order of grt_verb */
    TALLY_PUT,
    TALLY_ACCUMULATE,
    TALLY_GATHER,
    TALLY_SCATTER,
    TALLY_SCATTER_ACCUMULATE,
    TALLY_READ_INCREMENT,
    TALLY_CREATE,
    TALLY_DESTROY,
    TALLY_KINDS
} tally_kind;

/* Written by one thread, and read by any. */
typedef struct {
    _Atomic int64_t calls, bytes, bytes_off_node;
} tally;

/* This thread's tallies, for the fast path; NULL until the general path has counted once. */
extern _Thread_local tally *fast_tallies __attribute__((tls_model("initial-exec")));

GRT_INLINE void tally_add(_Atomic int64_t *counter, int64_t amount) {
    int64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

/* Counts one operation on an array. */
void observe_count(const array *a, tally_kind kind, int64_t bytes, int64_t bytes_off_node);

/* Sums the tallies of all threads. */
void observe_totals(tally totals[TALLY_KINDS]);

/* Whether a profile, a trace or the watchdog wants to know of each public call. */
extern bool observing;

/* One public call, as the profile and the trace get it. */
typedef struct {
    const char *name;
    struct array_profile *array; /* the first that it worked on, or NULL */
    double start, end;
    int64_t bytes, bytes_off_node;
} observed_call;

void observe_enter(const char *call);
void observe_leave(void);

/* Tells the present call which array it works on. array_find does this. */
void observe_array(array *a);

/* At start and stop. Collective. */
int observe_start(void);
void observe_stop(void);

#endif
