/* The kernels for x86 processors with 16 registers of 256 bits. */
#include "ga/tensor/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL_TABLE kernels_avx2
#define TARGET __attribute__((target("avx2,fma")))
enum { VECTOR_BYTES = 32, BLOCK_VECTORS = 2, BLOCK_COLUMNS = 6, MASKS_ARE_FREE = false };

typedef __m256i raw_vector, mask;

GRT_INLINE TARGET mask mask_of(int bytes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(bytes),
                              _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}

GRT_INLINE TARGET raw_vector load_masked(const void *from, mask some) {
    return _mm256_maskload_epi32(from, some);
}

GRT_INLINE TARGET void store_masked(void *to, mask some, raw_vector x) {
    _mm256_maskstore_epi32(to, some, x);
}

GRT_INLINE TARGET void store_streaming(void *to, raw_vector x) { _mm256_stream_si256(to, x); }

#include "ga/tensor/kernel_types.inc"
#endif
