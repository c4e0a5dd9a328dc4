/*
 * The test harness. A suite is one program, made of files of cases:
 *
 *     TEST(sum_of_ranks) {
 *         if (test_size < 2) SKIP("needs two ranks");
 *         CHECK_EQ(sum, test_size * (test_size - 1) / 2);
 *     }
 *
 * Every rank runs every case, in the order of file names and lines, with a barrier after each.
 * The harness supplies main, which starts MPI.
 *
 *     test-NAME [--list] [PATTERN...]    runs the cases whose names match a shell pattern, or all
 *     GA_TEST_SEED=n                     changes the random numbers
 *     GA_TEST_THREADS=1                  asks for MPI_THREAD_MULTIPLE
 */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <mpi.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

extern int test_rank, test_size;  /* in MPI_COMM_WORLD */
extern bool test_thread_multiple; /* whether MPI gave MPI_THREAD_MULTIPLE */
extern uint64_t test_seed;

/* A suite may define these. They run once on every rank, while MPI is running. */
void suite_set_up(void);
void suite_tear_down(void);

/* Cases */

#define TEST(name) TEST_DEFINE(name, false)

/* A case that runs only where a pattern on the command line selects it. */
#define TEST_ON_REQUEST(name) TEST_DEFINE(name, true)

/* Leaves the case, from its own body. All ranks must skip alike. */
#define SKIP(reason)                                                                               \
    do {                                                                                           \
        test_skip(reason);                                                                         \
        return;                                                                                    \
    } while (0)

/* A barrier on MPI_COMM_WORLD that gives up the core while it waits. */
void test_barrier(void);

/* Checks. A failure prints the file, line, rank, case and seed, and ends the job. */

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_MSG(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))

/* For integers. */
#define CHECK_EQ(actual, expected)                                                                 \
    test_check_eq(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))

/* For real and complex numbers, with an absolute tolerance, which may be 0. NaN fails. */
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    test_check_near(__FILE__, __LINE__, #actual, actual, expected, tolerance)

#define CHECK_STR_EQ(actual, expected) test_check_text(__FILE__, __LINE__, actual, expected, true)
#define CHECK_CONTAINS(text, part) test_check_text(__FILE__, __LINE__, text, part, false)

/* Sets a note that a failure in this case will print, such as the shape under test. */
void test_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Random numbers. Each case starts both streams anew, from the seed and its own name. */

typedef struct {
    uint64_t state;
} test_rng;

extern test_rng test_shared_rng; /* the same on all ranks, as long as they draw alike */
extern test_rng test_own_rng;    /* different on each rank */

uint64_t test_random_bits(test_rng *rng);
int64_t test_random_int(test_rng *rng, int64_t lowest, int64_t highest); /* both included */
double test_random_real(test_rng *rng);                                  /* in [0, 1) */

/* Output and fatal errors. The captured text lasts until the next capture. */

/* Runs the statement, and keeps what this rank writes to the stream (stdout or stderr). */
#define CAPTURE(stream, statement)                                                                 \
    do {                                                                                           \
        test_capture_begin(stream);                                                                \
        statement;                                                                                 \
        test_capture_end();                                                                        \
    } while (0)

/* The statement must call MPI_Abort with a non-zero status, after it wrote `part` to stderr.
 * The job goes on. Whatever the statement had allocated or locked stays so. */
#define EXPECT_FATAL(statement, part)                                                              \
    do {                                                                                           \
        if (!setjmp(*test_fatal_begin())) {                                                        \
            statement;                                                                             \
            FAIL("%s returned, but should end the job", #statement);                               \
        }                                                                                          \
        test_fatal_end(__FILE__, __LINE__, part);                                                  \
    } while (0)

const char *test_captured(void);

/* What the macros stand on */

typedef struct test_case {
    const char *name, *file;
    int line;
    bool on_request;
    void (*run)(void);
    struct test_case *next;
} test_case;

#define TEST_DEFINE(name, on_request)                                                              \
    static void test_case_##name(void);                                                            \
    __attribute__((constructor)) static void test_register_##name(void) {                          \
        static test_case entry = {#name, __FILE__, __LINE__, on_request, test_case_##name, NULL};  \
        test_register(&entry);                                                                     \
    }                                                                                              \
    static void test_case_##name(void)

void test_register(test_case *entry);
int test_main(int argc, char **argv);
void test_skip(const char *reason);
void test_describe_case(void);
void test_random_restart(const char *name);
_Noreturn void test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void test_check_eq(const char *file, int line, const char *what, int64_t actual, int64_t expected);
void test_check_near(const char *file, int line, const char *what, double _Complex actual,
                     double _Complex expected, double tolerance);
void test_check_text(const char *file, int line, const char *text, const char *part, bool whole);
void test_capture_begin(FILE *stream);
bool test_capture_end(void);
jmp_buf *test_fatal_begin(void);
void test_fatal_end(const char *file, int line, const char *part);

#endif
