/* Typed scratch memory. No header declares these two calls, but NWChem makes them. */
#include <stdlib.h>

#include "ga/api/face.h"

static GRT_STATUS allocate(int64_t count, int code, const char *name, void **memory) {
    element_type type;
    GRT_TRY(element_type_find(code, &type));
    bool possible = count >= 0 && count <= INT64_MAX / type.size;
    *memory = possible ? malloc(grt_max(1, count * type.size)) : NULL;
    if (*memory) return 0;
    return GRT_FAIL(ARMCIX_ERR_MEMORY, "no memory for the %lld elements of '%s'", (long long)count,
                    name ? name : "");
}

#pragma GCC visibility push(default)

void *ga_malloc(Integer count, int type, const char *name) {
    void *memory = NULL;
    CLASSIC(allocate(count, type, name, &memory));
    return memory;
}

void ga_free(void *memory) { free(memory); }

#pragma GCC visibility pop
