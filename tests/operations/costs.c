/* What a rank takes in during a scan doesn't grow with the number of ranks. These two functions
 * take the place of the library's own, and count. */
#include <dlfcn.h>

#include "tests/operations/matrix.h"

typedef void gather_all(void *group, const void *mine, int bytes, void *all);
typedef void scan(void *group, const void *mine, int64_t bytes,
                  void (*combine)(void *, const void *, int64_t), int64_t count, void *before,
                  void *total);
__attribute__((visibility("default"))) gather_all grt_gather_all;
__attribute__((visibility("default"))) scan grt_scan;

static int gathers, scans, combinations;
static void (*counted)(void *, const void *, int64_t);

void grt_gather_all(void *group, const void *mine, int bytes, void *all) {
    gathers++;
    ((gather_all *)dlsym(RTLD_NEXT, "grt_gather_all"))(group, mine, bytes, all);
}

static void count_and_combine(void *into, const void *from, int64_t count) {
    combinations++;
    counted(into, from, count);
}

void grt_scan(void *group, const void *mine, int64_t bytes,
              void (*combine)(void *, const void *, int64_t), int64_t count, void *before,
              void *total) {
    scans++;
    counted = combine;
    ((scan *)dlsym(RTLD_NEXT, "grt_scan"))(group, mine, bytes, count_and_combine, count, before,
                                           total);
}

TEST(scans_gather_nothing) {
    int length = 1000, a = NGA_Create(C_INT, 1, &length, "a", NULL), b = GA_Duplicate(a, "b");
    int count, steps = 0;
    while (1 << steps < test_size) steps++;
    GA_Fill(a, &(int){1});
    gathers = scans = combinations = 0;
    GA_Scan_add(a, b, a, 0, length - 1, 0);
    GA_Scan_copy(a, b, a, 0, length - 1);
    GA_Pack(a, b, a, 0, length - 1, &count);
    GA_Unpack(a, b, a, 0, length - 1, &count);
    CHECK_EQ(count, length);
    CHECK_EQ(gathers, 0);
    CHECK_EQ(scans, 4);
    CHECK(combinations <= scans * (2 * steps + 1));
    GA_Destroy(a), GA_Destroy(b);
}
