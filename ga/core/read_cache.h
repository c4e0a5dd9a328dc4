/* Copies of the latest patches that were fetched from arrays with the read_only or read_cache
 * property. They last until this rank next syncs, takes a mutex, or writes to such an array. */
#ifndef GA_CORE_READ_CACHE_H
#define GA_CORE_READ_CACHE_H

#include "ga/core/array.h"

struct buffer;

GRT_INLINE bool read_cache_serves(const array *a) { return a->cached && a->group->nodes > 1; }

/* A blocking get through the cache. False, with nothing done, if the patch is too large for it. */
bool read_cache_get(const array *a, const box *patch, const struct buffer *local);

void read_cache_expire(void);
void read_cache_free(void);

#endif
