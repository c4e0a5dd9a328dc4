/* The kernels for any processor, on vectors of 128 bits; and the choice among the widths. */
#include <string.h>

#include "armci/job/job.h"
#include "ga/tensor/kernels.h"

#define KERNEL_TABLE kernels_portable
#define TARGET
enum { VECTOR_BYTES = 16, BLOCK_VECTORS = 2, BLOCK_COLUMNS = 6, MASKS_ARE_FREE = false };

typedef int32_t raw_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef int mask;

GRT_INLINE mask mask_of(int bytes) { return bytes; }

static raw_vector load_masked(const void *from, mask bytes) {
    raw_vector x = {0};
    memcpy(&x, from, (size_t)bytes);
    return x;
}

static void store_masked(void *to, mask bytes, raw_vector x) { memcpy(to, &x, (size_t)bytes); }

GRT_INLINE void store_streaming(void *to, raw_vector x) { memcpy(to, &x, sizeof x); }

#include "ga/tensor/kernel_types.inc"

const tensor_kernels *kernels_for(grt_type type) {
    const tensor_kernels *const *table = kernels_portable;
#ifdef __x86_64__
    int64_t most = grt_job.settings.vector_bits;
    if (most >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        table = kernels_avx2;
    if (most >= 512 && __builtin_cpu_supports("avx512dq")) table = kernels_avx512;
#endif
    return table[grt_types[type].part];
}
