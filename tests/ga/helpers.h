/* Shorthand for the tests of the classic C interface. */
#ifndef TESTS_GA_HELPERS_H
#define TESTS_GA_HELPERS_H

#include <ga-mpi.h>
#include <ga.h>

#include "tests/support/harness.h"

#define INTS(...) ((int[]){__VA_ARGS__})
#define INT64S(...) ((int64_t[]){__VA_ARGS__})

static inline int next_rank(void) { return (test_rank + 1) % test_size; }
static inline int last_rank(void) { return test_size - 1; }

static inline int new_vector(int type, int length) {
    int g_a = NGA_Create(type, 1, &length, "vector", NULL);
    CHECK(g_a != 0);
    return g_a;
}

static inline int new_matrix(int type, int rows, int columns) {
    int g_a = NGA_Create(type, 2, INTS(rows, columns), "matrix", NULL);
    CHECK(g_a != 0);
    return g_a;
}

/* A handle that awaits its layout and GA_Allocate. */
static inline int describe_matrix(int type, int rows, int columns) {
    int g_a = GA_Create_handle();
    GA_Set_data(g_a, 2, INTS(rows, columns), type);
    GA_Set_array_name(g_a, "matrix");
    return g_a;
}

/* One element of a vector of C_LONG. */

static inline long get_long(int g_a, int index) {
    long element = -1;
    NGA_Get(g_a, &index, &index, &element, NULL);
    return element;
}

static inline void put_long(int g_a, int index, long element) {
    NGA_Put(g_a, &index, &index, &element, NULL);
}

static inline void add_long(int g_a, int index, long amount) {
    NGA_Acc(g_a, &index, &index, &amount, NULL, &(long){1});
}

/* The statement must end the job with one line that names the rank and the call, and holds each of
 * the given texts. */
#define EXPECT_ERROR(statement, ...)                                                               \
    do {                                                                                           \
        EXPECT_FATAL(statement, "garray: ");                                                       \
        check_message(#statement, (const char *[]){__VA_ARGS__, NULL});                            \
    } while (0)

/* The same for a call that reports, then returns 0. */
#define EXPECT_REFUSAL(call, ...)                                                                  \
    do {                                                                                           \
        int result = -1;                                                                           \
        CAPTURE(stderr, result = call);                                                            \
        CHECK_EQ(result, 0);                                                                       \
        check_message(#call, (const char *[]){__VA_ARGS__, NULL});                                 \
    } while (0)

void check_message(const char *statement, const char *const parts[]);

#endif
