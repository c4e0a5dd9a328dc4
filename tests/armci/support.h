/* What the ARMCI tests share. */
#ifndef TESTS_ARMCI_SUPPORT_H
#define TESTS_ARMCI_SUPPORT_H

#include <armci.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/harness.h"

enum { KIB = 1024, MIB = 1024 * 1024, MOST_RANKS = 64 };

/* A collective allocation over the world. */
typedef struct {
    char *at[MOST_RANKS];
    char *own;
} blocks;

blocks blocks_new(long bytes);
void blocks_free(blocks *b);

#define INTS(b, rank) ((int *)(b).at[rank])
#define LONGS(b, rank) ((long *)(b).at[rank])

/* Zeroed local memory, for free() to release. */
void *zeros(size_t bytes);

/* Ranks on a ring. */
static inline int rank_after(int steps) { return (test_rank + steps) % test_size; }
static inline int rank_before(int steps) { return rank_after(test_size - steps % test_size); }

/* Where there are several nodes, the last rank is not on the first one's. */
static inline int last_rank(void) { return test_size - 1; }

void add_to(long *remote, long amount, int proc);
long fetch_add(long *remote, int increment, int proc);

/* Polls through the library until a remote or local int is at least `value`. */
void await_int(int *address, int value, int proc);

/* Whether another node's transfers to this rank are served while it computes. */
bool has_agent(void);

/* The agent's threads in this process, and a bit for each signal that they block. */
int count_agents(unsigned long long *blocked_signals);

/* A sanitizer holds on to freed memory. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNDER_SANITIZER true
#else
#define UNDER_SANITIZER false
#endif

/* The process's memory, apart from that which is shared, in bytes. */
long private_memory(void);

#endif
