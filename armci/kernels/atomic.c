#include "armci/kernels/atomic.h"

#include <string.h>

/* T is the number, S the type in which it is summed, and B an unsigned integer with its bits. The
 * cell is read and written in one piece, since gets take no lock. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are types */
#define ATOMIC_KERNEL(name, T, S, B)                                                               \
    static void name(grt_atomic_op op, void *cell, const void *operand, const void *expected,      \
                     void *old) {                                                                  \
        union {                                                                                    \
            T number;                                                                              \
            B bits;                                                                                \
        } now = {.bits = __atomic_load_n((B *)cell, __ATOMIC_ACQUIRE)}, given = {0};               \
        if (op != GRT_ATOMIC_LOAD) memcpy(&given, operand, sizeof given);                          \
        int keep =                                                                                 \
            op == GRT_ATOMIC_LOAD ||                                                               \
            (op == GRT_ATOMIC_COMPARE_SWAP && memcmp(&now.bits, expected, sizeof(B)) != 0) ||      \
            (op == GRT_ATOMIC_MIN && !(given.number < now.number)) ||                              \
            (op == GRT_ATOMIC_UNSIGNED_MIN && given.bits >= now.bits) ||                           \
            (op == GRT_ATOMIC_UNSIGNED_MAX && given.bits <= now.bits) ||                           \
            (op == GRT_ATOMIC_MAX && !(given.number > now.number));                                \
        if (op == GRT_ATOMIC_ADD) given.number = (T)((S)now.number + (S)given.number);             \
        if (op == GRT_ATOMIC_AND) given.bits &= now.bits;                                          \
        if (op == GRT_ATOMIC_OR) given.bits |= now.bits;                                           \
        if (op == GRT_ATOMIC_XOR) given.bits ^= now.bits;                                          \
        if (!keep) __atomic_store_n((B *)cell, given.bits, __ATOMIC_RELEASE);                      \
        if (old) memcpy(old, &now, sizeof now);                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ATOMIC_KERNEL(update_int32, int32_t, uint32_t, uint32_t)
ATOMIC_KERNEL(update_int64, int64_t, uint64_t, uint64_t)
ATOMIC_KERNEL(update_float, float, float, uint32_t)
ATOMIC_KERNEL(update_double, double, double, uint64_t)

atomic_kernel *const atomic_kernels[GRT_TYPE_COUNT] = {[GRT_INT32] = update_int32,
                                                       [GRT_INT64] = update_int64,
                                                       [GRT_FLOAT] = update_float,
                                                       [GRT_DOUBLE] = update_double};
