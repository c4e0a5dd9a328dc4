/* The kernels for x86 processors with 32 registers of 512 bits. */
#include "ga/tensor/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL_TABLE kernels_avx512
#define TARGET __attribute__((target("avx512f,avx512dq,fma,prfchw")))
enum { VECTOR_BYTES = 64, BLOCK_VECTORS = 3, BLOCK_COLUMNS = 8, MASKS_ARE_FREE = true };

typedef __m512i raw_vector;
typedef __mmask16 mask;

GRT_INLINE TARGET mask mask_of(int bytes) { return (mask)((1U << (unsigned)bytes / 4) - 1); }

GRT_INLINE TARGET raw_vector load_masked(const void *from, mask some) {
    return _mm512_maskz_loadu_epi32(some, from);
}

GRT_INLINE TARGET void store_masked(void *to, mask some, raw_vector x) {
    _mm512_mask_storeu_epi32(to, some, x);
}

GRT_INLINE TARGET void store_streaming(void *to, raw_vector x) { _mm512_stream_si512(to, x); }

#include "ga/tensor/kernel_types.inc"
#endif
