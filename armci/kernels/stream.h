/* Stores that bypass the caches, and so needn't read the old contents first. */
#ifndef ARMCI_KERNELS_STREAM_H
#define ARMCI_KERNELS_STREAM_H

#include <string.h>

#include "armci/base/compiler.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Work that touches more than this on one rank has left the caches before it is read again. */
enum { GRT_CACHED_BYTES = 16 << 20 };

GRT_INLINE int64_t grt_bytes_to_next_line(const void *address) {
    return (int64_t)(-(uintptr_t)address % GRT_CACHE_LINE);
}

/* As memcpy, but others may see the stores late, until grt_stream_finish. */
static inline void grt_stream(char *to, const char *from, int64_t bytes) {
    int64_t done = 0;
#ifdef __SSE2__
    done = grt_min(grt_bytes_to_next_line(to), bytes);
    if (done) memcpy(to, from, (size_t)done);
    for (; done + GRT_CACHE_LINE <= bytes; done += GRT_CACHE_LINE)
        for (int i = 0; i < GRT_CACHE_LINE / (int)sizeof(__m128i); i++)
            _mm_stream_si128((__m128i *)(to + done) + i,
                             _mm_loadu_si128((const __m128i *)(from + done) + i));
#endif
    if (done < bytes) memcpy(to + done, from + done, (size_t)(bytes - done));
}

GRT_INLINE void grt_stream_finish(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

#endif
