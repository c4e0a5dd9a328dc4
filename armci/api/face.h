/* What ARMCI's entry points share: checks of arguments, and what a failure does. */
#ifndef ARMCI_API_FACE_H
#define ARMCI_API_FACE_H

#include "armci.h"
#include "armci/core/group.h"
#include "armci/core/wait.h"

/* Runs the work of an entry point, and gives 0. A failure is reported, and ends the job. */
#define CLASSIC(work) face_insist(__func__, work)

/* The same for work that may wait for other ranks, so that the watchdog can name the call. Lack of
 * memory is reported and gives its status, where the call has a way to return it. */
#define WAITING(work) face_insist(__func__, NAMED(work))
#define WAITING_OR_NO_MEMORY(work) face_tolerate(__func__, NAMED(work))
#define NAMED(work) (grt_name_call(__func__), face_unname(work))

GRT_INLINE int face_insist(const char *call, int status) {
    if (GRT_UNLIKELY(status)) grt_die(call);
    return 0;
}

GRT_INLINE int face_tolerate(const char *call, int status) {
    if (status != ARMCIX_ERR_MEMORY) return face_insist(call, status);
    grt_report(call);
    return status;
}

GRT_INLINE int face_unname(int status) {
    grt_name_call(NULL);
    return status;
}

/* The type of C's long. */
#define FACE_LONG (sizeof(long) == sizeof(int64_t) ? GRT_INT64 : GRT_INT32)

#define check_pointer(pointer, what)                                                               \
    (GRT_LIKELY(pointer) ? 0 : GRT_FAIL(ARMCIX_ERR_ARGUMENT, "%s is a null pointer", what))

GRT_INLINE int check_running(void) {
    if (GRT_LIKELY(grt_job.world)) return 0;
    return GRT_FAIL(ARMCIX_ERR_STATE, "ARMCI isn't running: call ARMCI_Init first");
}

GRT_INLINE int check_count(int64_t count, const char *what) {
    if (GRT_LIKELY(count >= 0)) return 0;
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "%s is %lld, but must be 0 or more", what,
                    (long long)count);
}

GRT_INLINE int check_below(int value, int limit, const char *what) {
    if (GRT_LIKELY((unsigned)value < (unsigned)limit)) return 0;
    return GRT_FAIL(ARMCIX_ERR_INDEX, "%s is %d, but must be in 0..%d", what, value, limit - 1);
}

/* A world rank, in a running library. */
GRT_INLINE int check_proc(int proc, const char *what) {
    GRT_TRY(check_running());
    return check_below(proc, grt_job.size, what);
}

/* A size, and the buffer that it is the size of. */
GRT_INLINE int check_buffer(const void *buffer, int64_t size, const char *what_size) {
    GRT_TRY(check_count(size, what_size));
    return size ? check_pointer(buffer, "the local buffer") : 0;
}

/* Each drops a topic's state as the library stops. They are collective. */
void notices_close(void);
void messages_close(void);
void mutexes_close(void);

#endif
