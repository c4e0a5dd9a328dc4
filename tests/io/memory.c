/* No rank holds more than its share and a bounded buffer. */
#include "tests/io/support.h"

/* A rank's share is 16 MiB or more, and the library's buffer 2 MiB at most. */
enum { ROWS = 2048, COLUMNS = 4099, ALLOWED_KIB = 8 << 10 };

static long status_kib(const char *field) {
    char *status = calloc(1, 1 << 14);
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(status && file && fread(status, 1, (1 << 14) - 1, file) && strstr(status, field));
    long kib = strtol(strstr(status, field) + strlen(field), NULL, 10);
    fclose(file);
    free(status);
    return kib;
}

static bool reset_peak(void) {
    FILE *file = fopen("/proc/self/clear_refs", "w");
    if (!file) return false;
    fputs("5", file);
    return fclose(file) == 0;
}

/* The blocks of its node count as resident in a rank that has read them, so it reads all first. */
static long start_measuring(int g) {
    static double row[COLUMNS];
    for (int i = 0; i < ROWS; i++)
        NGA_Get(g, (int[]){i, 0}, (int[]){i, COLUMNS - 1}, row, (int[]){COLUMNS});
    CHECK(reset_peak());
    return status_kib("VmRSS:");
}

#define CHECK_BOUNDED(call)                                                                        \
    do {                                                                                           \
        CHECK_OK(call);                                                                            \
        long growth = status_kib("VmHWM:") - before;                                               \
        CHECK_MSG(growth <= ALLOWED_KIB, "%s grew the process by %ld KiB", #call, growth);         \
    } while (0)

TEST(memory_stays_bounded_beside_a_large_array) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    SKIP("the sanitizers hold on to freed memory");
#endif
    int measurable = reset_peak();
    GA_Igop(&measurable, 1, "min");
    if (!measurable) SKIP("the peak of resident memory can't be reset");
    for (int cyclic = 0; cyclic < 2; cyclic++) {
        test_context("cyclic: %d", cyclic);
        int g = GA_Create_handle();
        GA_Set_data(g, 2, (int[]){ROWS, COLUMNS}, C_DBL);
        GA_Set_array_name(g, "large");
        if (cyclic) GA_Set_block_cyclic(g, (int[]){64, 250});
        CHECK(GA_Allocate(g));
        GA_Fill(g, &(double){2});
        long before = start_measuring(g);
        CHECK_BOUNDED(GAX_Save(g, "large.npy"));
        GA_Zero(g);
        CHECK_BOUNDED(GAX_Load_into("large.npy", g));
        CHECK_BOUNDED(GAX_Checkpoint("large", 1, NULL, &g, NULL, 0));
        GA_Zero(g);
        CHECK_BOUNDED(GAX_Restore("large", 1, NULL, &g, NULL, 0));
        CHECK_NEAR(GA_Ddot(g, g), 4.0 * ROWS * COLUMNS, 0);
        GA_Destroy(g);
    }
    file_remove("large.npy");
    file_remove("large");
}
