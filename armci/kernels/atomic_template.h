/* What each atomic operator does to a number, written once. types.c instantiates it. */
#ifndef ARMCI_KERNELS_ATOMIC_TEMPLATE_H
#define ARMCI_KERNELS_ATOMIC_TEMPLATE_H

#include <math.h>
#include <string.h>

#include "armci/kernels/atomic.h"

#define EACH_OP(X, name)                                                                           \
    X(name, GRT_ATOMIC_LOAD)                                                                       \
    X(name, GRT_ATOMIC_SWAP)                                                                       \
    X(name, GRT_ATOMIC_COMPARE_SWAP)                                                               \
    X(name, GRT_ATOMIC_ADD)                                                                        \
    X(name, GRT_ATOMIC_MIN)                                                                        \
    X(name, GRT_ATOMIC_MAX)                                                                        \
    X(name, GRT_ATOMIC_AND)                                                                        \
    X(name, GRT_ATOMIC_OR)                                                                         \
    X(name, GRT_ATOMIC_XOR)                                                                        \
    X(name, GRT_ATOMIC_UNSIGNED_MIN)                                                               \
    X(name, GRT_ATOMIC_UNSIGNED_MAX)

/* Gives each operator a loop of its own. */
#define CASE_OF(name, op)                                                                          \
    case op: name##_as(op, *atomics, base, offsets, count); break;

/* T is the number, S the type in which it is summed, and B an unsigned integer with its bits. The
 * cell is read and written in one piece, since gets take no lock. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are types */
#define ATOMIC_KERNEL(name, T, S, B)                                                               \
    GRT_INLINE void name##_as(grt_atomic_op op, grt_atomics a, char *base, const int64_t *offsets, \
                              int64_t count) {                                                     \
        for (int64_t i = 0; i < count; i++) {                                                      \
            B *cell = (B *)(base + offsets[i]);                                                    \
            union {                                                                                \
                T number;                                                                          \
                B bits;                                                                            \
            } now = {.bits = __atomic_load_n(cell, __ATOMIC_ACQUIRE)}, given = {0};                \
            if (op != GRT_ATOMIC_LOAD)                                                             \
                memcpy(&given, (const char *)a.operands + i * sizeof(B), sizeof(B));               \
            bool is_nan = isnan((double)now.number);                                               \
            bool keep =                                                                            \
                op == GRT_ATOMIC_LOAD ||                                                           \
                (op == GRT_ATOMIC_COMPARE_SWAP &&                                                  \
                 memcmp(&now.bits, (const char *)a.expected + i * sizeof(B), sizeof(B)) != 0) ||   \
                (op == GRT_ATOMIC_MIN && (given.number >= now.number || is_nan)) ||                \
                (op == GRT_ATOMIC_MAX && (given.number <= now.number || is_nan)) ||                \
                (op == GRT_ATOMIC_UNSIGNED_MIN && given.bits >= now.bits) ||                       \
                (op == GRT_ATOMIC_UNSIGNED_MAX && given.bits <= now.bits);                         \
            if (op == GRT_ATOMIC_ADD) given.number = (T)((S)now.number + (S)given.number);         \
            if (op == GRT_ATOMIC_AND) given.bits &= now.bits;                                      \
            if (op == GRT_ATOMIC_OR) given.bits |= now.bits;                                       \
            if (op == GRT_ATOMIC_XOR) given.bits ^= now.bits;                                      \
            if (!keep) __atomic_store_n(cell, given.bits, __ATOMIC_RELEASE);                       \
            if (a.results) memcpy((char *)a.results + i * sizeof(B), &now, sizeof(B));             \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    static void name(const grt_atomics *atomics, char *base, const int64_t *offsets,               \
                     int64_t count) {                                                              \
        switch (atomics->op) { EACH_OP(CASE_OF, name) }                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
