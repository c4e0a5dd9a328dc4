/* The profile, the statistics, the trace and the watchdog, against counts made here. */
#include <time.h>
#include <unistd.h>

#include "tests/runtime/support.h"

enum { EACH = 128, GETS = 5 };

/* Every rank gets the next rank's block, of 1 KiB, GETS times. */
static void get_from_neighbour(int g) {
    double block[EACH];
    int lo = (test_rank + 1) % test_size * EACH, hi = lo + EACH - 1;
    for (int i = 0; i < GETS; i++) NGA_Get(g, &lo, &hi, block, NULL);
}

static bool neighbour_is_off_node(int rank) {
    return GA_Cluster_proc_nodeid(rank) != GA_Cluster_proc_nodeid((rank + 1) % test_size);
}

static const char *after(const char *text, const char *start) {
    CHECK_CONTAINS(text, start);
    return strstr(text, start) + strlen(start);
}

static double next_number(const char **text) {
    char *end;
    double number = strtod(*text + strcspn(*text, "0123456789"), &end);
    *text = end;
    return number;
}

static void check_profile_row(const char *name, int calls, int off_node) {
    const char *row = after(test_captured(), name);
    CHECK_NEAR(next_number(&row), calls * test_size, 0);
    CHECK_NEAR(next_number(&row), GETS * test_size, 0); /* KiB */
    CHECK_NEAR(next_number(&row), 100.0 * off_node / test_size, 0.06);
    next_number(&row);
    double imbalance = next_number(&row);
    CHECK(imbalance >= 1 && imbalance <= test_size);
}

TEST(the_profile_counts_each_call_and_each_array) {
    int off_node = 0;
    start_with("GA_PROFILE", "1");
    for (int rank = 0; rank < test_size; rank++) off_node += neighbour_is_off_node(rank);
    int g = even_vector(EACH, "wave\nfunction");
    get_from_neighbour(g);
    GA_Destroy(g);
    CAPTURE(stderr, GA_Terminate());
    if (test_rank != 0) return;
    CHECK_CONTAINS(test_captured(), !off_node              ? "route: local ("
                                    : test_thread_multiple ? "route: agent ("
                                                           : "route: rma (");
    check_profile_row("\nNGA_Get ", GETS, off_node);
    check_profile_row("\nwave?function ", GETS + 2, off_node);
}

TEST(statistics_need_no_setting) {
    GA_Initialize();
    int g = even_vector(EACH, "field");
    get_from_neighbour(g);
    CAPTURE(stdout, GA_Print_stats());
    const char *row = after(test_captured(), "\n get ");
    CHECK_NEAR(next_number(&row), GETS, 0);
    CHECK_NEAR(next_number(&row), GETS * 1024, 0);
    CHECK_NEAR(next_number(&row), GETS * 1024 * neighbour_is_off_node(test_rank), 0);
    CAPTURE(stdout, GA_Summarize(1));
    CHECK_CONTAINS(after(test_captured(), "\"field\""), "of C_DBL, 1.0 KiB on this rank");
    CHECK_CONTAINS(test_captured(), "[0:127] on rank 0");
    GA_Terminate();
}

static int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

TEST(the_profile_has_one_row_for_arrays_without_a_name) {
    start_with("GA_PROFILE", "1");
    get_from_neighbour(even_vector(EACH, ""));
    CAPTURE(stderr, GA_Terminate());
    if (test_rank == 0) CHECK_EQ(occurrences(test_captured(), "\n(unnamed) "), 1);
}

TEST(the_trace_has_every_call_and_keeps_names_as_text) {
    enum { ROUNDS = 500 }; /* more events than one message carries */
    char folder[] = "/tmp/garray-trace-XXXXXX", path[64], expected[128];
    CHECK(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/trace.json", folder);
    start_with("GA_TRACE", path);
    int g = even_vector(EACH, "\"}],\\ \xcf\x88\t\xe9");
    for (int i = 0; i < ROUNDS; i++) get_from_neighbour(g);
    GA_Terminate();
    if (test_rank == 0) {
        char *trace = read_text(folder, "trace.json");
        for (int rank = 0; rank < test_size; rank++) {
            snprintf(expected, sizeof expected, "{\"name\":\"NGA_Get\",\"ph\":\"X\",\"pid\":%d,",
                     rank);
            CHECK_EQ(occurrences(trace, expected), ROUNDS * GETS);
        }
        CHECK_EQ(occurrences(trace,
                             "{\"bytes\":1024,\"array\":\"\\u0022}],\\u005c \xcf\x88?\\u00e9\"}}"),
                 ROUNDS * GETS * test_size);
        CHECK_STR_EQ(trace + strlen(trace) - 6, "}}\n]}\n");
        free(trace);
        unlink(path);
    }
    CHECK_EQ(rmdir(folder), 0); /* no spool is left */
}

TEST(the_watchdog_names_the_call_and_whom_it_waits_for) {
    if (test_size < 2) SKIP("needs two ranks");
    start_with("GA_WATCHDOG", "0.05");
    if (test_rank == 1) nanosleep(&(struct timespec){.tv_nsec = 600000000}, NULL);
    CAPTURE(stderr, GA_Sync());
    if (test_rank == 0) {
        CHECK_CONTAINS(test_captured(), "garray: rank 0: GA_Sync: has waited ");
        CHECK_CONTAINS(test_captured(), "for the others in a collective call (rank 1)");
    }
    GA_Terminate();
}
