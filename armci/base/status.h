/* Failures. The code that finds a fault writes its message and returns a status; the entry point
 * decides what happens next. */
#ifndef ARMCI_BASE_STATUS_H
#define ARMCI_BASE_STATUS_H

#include <stddef.h>

#include "armci/base/compiler.h"
#include "armcix-status.h"

enum { GRT_MESSAGE_BYTES = 1024 };

/* Sets this thread's message. The old message may be one of the arguments. */
GRT_API GRT_COLD GRT_PRINTF(1) void grt_set_message(const char *format, ...);

/* Sets the message and gives `status`. A macro, so that analyzers see which status that is. */
#define GRT_FAIL(status, ...) (grt_set_message(__VA_ARGS__), (status))

/* Returns from the caller if a step fails. */
#define GRT_TRY(step)                                                                              \
    do {                                                                                           \
        int step_status = (step);                                                                  \
        if (GRT_UNLIKELY(step_status)) return step_status;                                         \
    } while (0)

/* Prints "garray: rank R: CALL: MESSAGE" on standard error. */
GRT_API GRT_COLD void grt_report(const char *call);

/* Flushes, and gives the launcher up to a second to read: MPICH's drops the rest at an abort. */
void grt_drain_output(void);

/* Ends the whole job with `code`, or with 1 where the shell would read `code` as success. */
GRT_API GRT_COLD _Noreturn void grt_abort(int code);

/* Reports, then ends the job. */
GRT_API GRT_COLD _Noreturn void grt_die(const char *call);

/* Zeroed memory for small bookkeeping; ends the job if even that can't be had. Memory whose size
 * the caller's data decides comes from malloc, and its lack is ARMCIX_ERR_MEMORY. */
GRT_API __attribute__((malloc, returns_nonnull)) void *grt_new(size_t count, size_t size);

/* Replaces `count` entries of such memory, or NULL, by a copy with `more` zeroed ones behind. */
GRT_API __attribute__((returns_nonnull)) void *grt_extend(void *entries, size_t count, size_t more,
                                                          size_t size);

/* A copy of `count` entries in such memory, or NULL for NULL. */
GRT_API void *grt_clone(const void *entries, size_t count, size_t size);

/* A number of bytes for people to read, such as "1.5 GiB". */
typedef struct {
    char text[24];
} grt_size_text;
GRT_API grt_size_text grt_describe_size(double bytes);

#endif
