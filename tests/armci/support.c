#include "tests/armci/support.h"

#include <sched.h>

#include "armci/core/job.h"

blocks blocks_new(long bytes) {
    blocks b;
    CHECK(test_size <= MOST_RANKS);
    CHECK_EQ(ARMCI_Malloc((void **)b.at, bytes), 0);
    b.own = b.at[test_rank];
    return b;
}

void blocks_free(blocks *b) { CHECK_EQ(ARMCI_Free(b->own), 0); }

void *zeros(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    CHECK(memory);
    return memory;
}

void add_to(long *remote, long amount, int proc) {
    ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, &amount, remote, sizeof amount, proc);
}

long fetch_add(long *remote, int increment, int proc) {
    long old;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, remote, increment, proc);
    return old;
}

void await_int(int *address, int value, int proc) {
    while (ARMCI_GetValueInt(address, proc) < value) sched_yield();
}

bool has_agent(void) { return grt_has_agent(); }

long private_memory(void) {
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    long kibibytes = -1;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "RssAnon:", 8) == 0) kibibytes = strtol(line + 8, NULL, 10);
    fclose(status);
    CHECK(kibibytes >= 0);
    return kibibytes * KIB;
}
