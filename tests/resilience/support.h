/* What the programs that lose ranks share. They can't use the harness, which waits for all ranks.
 */
#ifndef TESTS_RESILIENCE_SUPPORT_H
#define TESTS_RESILIENCE_SUPPORT_H

#include <ga.h>
#include <gax.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        int outcome = (call);                                                                      \
        if (outcome) return outcome;                                                               \
    } while (0)

/* Under ULFM an exit is only one more failure, so the verdict is in the output. */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (condition) break;                                                                      \
        printf("FAILED: %s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, GAX_Error_message());   \
        fflush(stdout);                                                                            \
        MPI_Abort(MPI_COMM_WORLD, 1);                                                              \
        abort();                                                                                   \
    } while (0)

#define INT64S(...) ((int64_t[]){__VA_ARGS__})

static inline uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t x = (a + 1) * UINT64_C(0x9e3779b97f4a7c15) + b;
    x = (x ^ x >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return x ^ x >> 29;
}

#endif
