/* Totals for each kind of operation, which GA_Print_stats shows. They are always kept. */
#ifndef GA_CORE_TALLIES_H
#define GA_CORE_TALLIES_H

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

/* This thread's tallies, by kind. NULL until its first tally_count. */
extern _Thread_local tally *thread_tallies __attribute__((tls_model("initial-exec")));

GRT_INLINE void tally_add(_Atomic int64_t *counter, int64_t amount) {
    int64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

/* Counts one operation on an array, and tells the array_observer of it. */
void tally_count(const array *a, tally_kind kind, int64_t bytes, int64_t bytes_off_node);

/* Sums, and zeroes, the tallies of all threads. */
void tally_totals(tally totals[TALLY_KINDS]);
void tallies_reset(void);

#endif
