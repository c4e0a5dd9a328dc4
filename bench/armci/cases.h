/* The cases beyond contiguous transfers. Each is given every rank's block. */
#ifndef BENCH_ARMCI_CASES_H
#define BENCH_ARMCI_CASES_H

enum { LARGEST = 16 << 20 }; /* bytes in a block */

void time_shapes(void *blocks[]);
void time_counters_and_mutexes(void *blocks[]);

#endif
