/* Timing and reporting for benchmark programs; bench/README.md says how a suite is laid out.
 *
 * A program takes prefixes of the cases to run as its arguments, and prints one row a case:
 * "case <TAB> microseconds <TAB> ok|WRONG". A row named CASE@LABEL is a baseline of CASE.
 * Only the classic GA calls are used here, so a suite can also run on another implementation.
 * Every function is collective, except bench_now, bench_compute_for, bench_wanted and bench_alloc.
 */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdbool.h>
#include <stddef.h>

#define BENCH_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define BENCH_COUNT(array) (sizeof(array) / sizeof *(array))

/* True in the build on Debian's Global Arrays. */
#ifdef BENCH_DEBIAN
#define BENCH_ON_DEBIAN true
#else
#define BENCH_ON_DEBIAN false
#endif

/* Which ranks call the timed operation. The others wait in GA_Sync. */
typedef enum { BENCH_ROOT, BENCH_ALL } bench_who;

typedef void bench_op(void *context);

typedef struct {
    double seconds; /* for one call: as the slowest rank saw it */
    long calls;     /* made by each calling rank, warm-up included, for checking the result */
} bench_result;

/* Starts MPI, under MPI_THREAD_MULTIPLE where BENCH_THREAD_MULTIPLE is set, then GA and MA. Where
 * BENCH_RESILIENT is set, the job survives failures. */
void bench_start(int argc, char **argv);

/* Starts MPI alone, for a program that has something to do before bench_start. */
void bench_start_mpi(void);

/* Stops GA and MPI. Returns the exit status: non-zero if a row was WRONG. */
int bench_finish(void);

/* Whether the command line asks for this case. */
bool bench_wanted(const char *name_format, ...) BENCH_PRINTF(1);

/* Times batches of calls, each with the GA_Sync that completes it. Takes about 60 ms, or two to
 * six calls of a slow operation. Gives the median of the batches. */
bench_result bench_measure(bench_op *op, void *context, bench_who who);

/* For suites of hundreds of cases: takes about 6 ms, and gives the best of the batches. */
bench_result bench_measure_briefly(bench_op *op, void *context, bench_who who);

/* As bench_measure on all ranks, for an operation that uses up its input: `prepare` runs, untimed,
 * before each call. */
bench_result bench_measure_prepared(bench_op *prepare, bench_op *op, void *context);

/* Prints a row with rank 0's time. It says ok if every rank passes `ok` as true. */
void bench_report(double seconds, bool ok, const char *name_format, ...) BENCH_PRINTF(3);

/* The same for a figure that is no time; suite.toml gives its unit. */
void bench_report_value(double value, bool ok, const char *name_format, ...) BENCH_PRINTF(3);

/* Seconds on a monotonic clock. */
double bench_now(void);

/* Keeps the core busy without calling the library or MPI. */
void bench_compute_for(double seconds);

/* Sorts `values`, and returns the middle one. */
double bench_median(double *values, int count);

/* Zeroed memory, for free() to release. Ends the job if there is none. */
void *bench_alloc(size_t count, size_t size);

/* Keeps the compiler from dropping a baseline's stores as unused. */
static inline void bench_keep(const void *memory) { __asm__ volatile("" ::"r"(memory) : "memory"); }

#endif
