/* Keeps the list of cases, and runs those that the command line selects. */
#include "tests/support/harness.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_USAGE = 2, STATUS_SKIPPED = 77 };

int test_rank, test_size;
bool test_thread_multiple;
uint64_t test_seed = 1;

static test_case *cases;
static const char *running = "set-up";
static const char *skip_reason;
static char context[4096];

__attribute__((weak)) void suite_set_up(void) {}
__attribute__((weak)) void suite_tear_down(void) {}

static bool comes_before(const test_case *a, const test_case *b) {
    int order = strcmp(a->file, b->file);
    return order ? order < 0 : a->line < b->line;
}

void test_register(test_case *entry) {
    test_case **place = &cases;
    while (*place && comes_before(*place, entry)) place = &(*place)->next;
    entry->next = *place;
    *place = entry;
}

void test_skip(const char *reason) { skip_reason = reason; }

void test_context(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void test_describe_case(void) {
    fprintf(stderr, "FAILED %s on rank %d of %d, GA_TEST_SEED=%" PRIu64 "%s%s\n", running,
            test_rank, test_size, test_seed, *context ? ": " : "", context);
}

void test_barrier(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) sched_yield();
}

static bool is_selected(const test_case *entry, char **patterns) {
    if (!*patterns) return !entry->on_request;
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, entry->name, 0) == 0) return true;
    return false;
}

static bool every_pattern_matches(char **patterns) {
    for (; *patterns; patterns++) {
        const test_case *entry = cases;
        while (entry && fnmatch(*patterns, entry->name, 0) != 0) entry = entry->next;
        if (!entry) {
            fprintf(stderr, "no case matches '%s'; --list prints their names\n", *patterns);
            return false;
        }
    }
    return true;
}

/* Returns false if the case was skipped. */
static bool run_case(const test_case *entry) {
    running = entry->name;
    skip_reason = NULL;
    test_random_restart(entry->name);
    double start = MPI_Wtime();
    entry->run();
    test_barrier();
    *context = '\0';
    if (test_rank == 0 && skip_reason) printf("SKIPPED %s: %s\n", entry->name, skip_reason);
    if (test_rank == 0 && !skip_reason) printf("ok %s (%.2f s)\n", running, MPI_Wtime() - start);
    fflush(stdout);
    return !skip_reason;
}

static void start_mpi(void) {
    int level = MPI_THREAD_SINGLE;
    if (getenv("GA_TEST_THREADS"))
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(NULL, NULL);
    test_thread_multiple = level == MPI_THREAD_MULTIPLE;
    MPI_Comm_rank(MPI_COMM_WORLD, &test_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &test_size);
}

int test_main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--list") == 0) {
        for (const test_case *entry = cases; entry; entry = entry->next) puts(entry->name);
        return 0;
    }
    char **patterns = argv + 1;
    if (!every_pattern_matches(patterns)) return STATUS_USAGE;
    const char *seed = getenv("GA_TEST_SEED");
    if (seed) test_seed = strtoull(seed, NULL, 0);

    start_mpi();
    suite_set_up();
    int passed = 0;
    int skipped = 0;
    for (const test_case *entry = cases; entry; entry = entry->next)
        if (is_selected(entry, patterns)) run_case(entry) ? passed++ : skipped++;
    running = "tear-down";
    suite_tear_down();
    if (test_rank == 0) printf("%d passed, %d skipped\n", passed, skipped);
    MPI_Finalize();
    return passed ? 0 : STATUS_SKIPPED;
}
