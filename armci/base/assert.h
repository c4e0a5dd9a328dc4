/* Assertions, for the library's own invariants. They are on in the sanitizer and debug builds.
 * Checks of a program's arguments are a separate thing, and always on. */
#ifndef ARMCI_BASE_ASSERT_H
#define ARMCI_BASE_ASSERT_H

#include "armci/base/status.h"

#ifdef NDEBUG
enum { GRT_ASSERTING = 0 };
#else
enum { GRT_ASSERTING = 1 };
#endif

#define GRT_ASSERT(condition)                                                                      \
    do {                                                                                           \
        if (GRT_ASSERTING && GRT_UNLIKELY(!(condition))) {                                         \
            grt_set_message("%s:%d: the assertion %s failed, which is a fault of Garray",          \
                            __FILE__, __LINE__, #condition);                                       \
            grt_die(__func__);                                                                     \
        }                                                                                          \
    } while (0)

#endif
