#include "ga/core/read_cache.h"

#include <pthread.h>
#include <stdlib.h>

#include "ga/core/tallies.h"
#include "ga/core/transfer.h"

enum { CACHE_BYTES = 4 << 20, MOST_PATCHES = 256 };

typedef struct {
    int handle;
    box patch;
    buffer copy;
} cached_patch;

/* When either the bytes or the entries run out, the cache starts afresh. */
static struct {
    cached_patch patches[MOST_PATCHES];
    char bytes[CACHE_BYTES];
} * cache;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int count;
static int64_t used;

void read_cache_expire(void) {
    if (!atomic_load_explicit(&count, memory_order_relaxed)) return;
    pthread_mutex_lock(&lock);
    count = 0;
    pthread_mutex_unlock(&lock);
}

void read_cache_free(void) {
    free(cache);
    cache = NULL;
    count = 0;
}

static const cached_patch *find(const array *a, const box *patch) {
    for (int i = count - 1; i >= 0; i--)
        if (cache->patches[i].handle == a->handle && box_holds(&cache->patches[i].patch, patch))
            return &cache->patches[i];
    return NULL;
}

static const cached_patch *fetch(const array *a, const box *patch, int64_t bytes) {
    if (!cache) cache = grt_new(1, sizeof *cache);
    if (!count || count == MOST_PATCHES || used + bytes > CACHE_BYTES) {
        used = 0;
        count = 0;
    }
    cached_patch *made = &cache->patches[count++];
    *made =
        (cached_patch){a->handle, *patch, packed_buffer(cache->bytes + used, patch, a->type.size)};
    used += bytes;
    transfer_now(a, GRT_GET, patch, &made->copy);
    return made;
}

bool read_cache_get(const array *a, const box *patch, const buffer *local) {
    int64_t bytes = box_volume(patch) * a->type.size;
    if (bytes > CACHE_BYTES / 4) return false;
    pthread_mutex_lock(&lock);
    const cached_patch *found = find(a, patch);
    if (found) tally_count(a, TALLY_GET, bytes, 0);
    if (!found) found = fetch(a, patch, bytes);
    buffer from = buffer_within(&found->copy, &found->patch, patch);
    buffer_copy(local, &from, patch, a->type.size);
    pthread_mutex_unlock(&lock);
    return true;
}
