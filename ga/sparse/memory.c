#include "ga/sparse/memory.h"

#include <malloc.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "armci/platform/memory_limits.h"

enum { HUGE_PAGES_FROM = 4 << 20, CHECKED_FROM = 64 << 20 };

/* The advice covers malloc's whole mapping: realloc would have to copy one that it had split. */
static void ask_for_huge_pages(char *memory) {
    int64_t page = getpagesize(), lead = (int64_t)((uintptr_t)memory % page);
    madvise(memory - lead, grt_round_up(lead + (int64_t)malloc_usable_size(memory), page),
            MADV_HUGEPAGE);
}

void *sparse_resize(void *memory, int64_t count, int64_t size, int *status) {
    if (*status) return memory;
    int64_t bytes, held = (int64_t)malloc_usable_size(memory);
    bool fits = !__builtin_mul_overflow(count, size, &bytes) &&
                (bytes - held < CHECKED_FROM || bytes - held <= grt_memory_available());
    char *resized = fits ? realloc(memory, grt_max(bytes, 1)) : NULL;
    if (!resized) {
        *status = GRT_FAIL(ARMCIX_ERR_MEMORY, "out of memory: a rank needs %s more",
                           grt_describe_size((double)count * (double)size).text);
        return memory;
    }
    if (bytes >= HUGE_PAGES_FROM) ask_for_huge_pages(resized);
    return resized;
}

void *sparse_allocate_zeros(int64_t count, int64_t size, int *status) {
    void *memory = sparse_allocate(count, size, status);
    return memory ? memset(memory, 0, count * size) : NULL;
}
