/* Adapters for one-sided transfers and ghost cells. */
#ifndef GA_API_TRANSFERS_H
#define GA_API_TRANSFERS_H

#include "ga/api/face.h"
#include "ga/core/fast_path.h"
#include "ga/core/points.h"

/* The arguments of any transfer of a patch. Those left out ask for nothing special. */
typedef struct {
    int64_t g;
    const void *lo, *hi, *buf, *ld;
    const void *scale;
    const void *skip;
    bool strided, periodic, by_field, nonblocking;
    int64_t field_offset, field_size;
    Integer *request;
} patch_call;

/* Reads the skips, and shrinks `moved` to the extents of the buffer. */
int api_skips(face f, const array *a, const void *theirs, int64_t skip[], box *moved);

int api_transfer(face f, grt_verb verb, const patch_call *call);

/* An entry point for a plain put, get or accumulate, which tries the fast path first. */
#define CLASSIC_TRANSFER(f, verb, g, lo, hi, buf, ld, alpha)                                       \
    if (!fast_transfer(f, verb, g, lo, hi, (void *)(buf), ld, alpha))                              \
    api_classic_transfer(__func__, f, verb, g, lo, hi, buf, ld, alpha)

void api_classic_transfer(const char *call, face f, grt_verb verb, int64_t g, const void *lo,
                          const void *hi, const void *buf, const void *ld, const void *alpha);

/* The same without waiting. Done or not, its request covers those started before it. */
#define CLASSIC_START(f, verb, g, lo, hi, buf, ld, alpha, handle)                                  \
    if ((handle) && fast_transfer(f, verb, g, lo, hi, (void *)(buf), ld, alpha))                   \
        *(handle) = api_request_handle();                                                          \
    else                                                                                           \
        CLASSIC(api_transfer(                                                                      \
            f, verb,                                                                               \
            &(patch_call){g, lo, hi, buf, ld, alpha, .nonblocking = true, .request = (handle)}))

int api_wait(const Integer *request);
int api_test(const Integer *request, int *complete);

int api_read_increment(face f, int64_t g, const void *subscript, int64_t increment, int64_t *old);

/* For when fast_read_increment has declined. */
int64_t api_classic_read_increment(const char *call, face f, int64_t g, const void *subscript,
                                   int64_t increment);

int api_points(grt_verb verb, int64_t g, const void *values, point_list list, const void *scale);

/* With a request, only starts the update, after the opening sync. */
int api_update_ghosts(int64_t g, Integer *request);
int api_set_ghost_corners(int64_t g, bool corners);
/* `axis` counts from the face's base, and in every face from the fastest axis. */
int api_update_ghost_side(face f, int64_t g, int64_t axis, int64_t side, bool corners);
int api_start_ghost_region(face f, int64_t g, const void *mask, Integer *request);
int api_get_ghost_block(face f, int64_t g, const void *lo, const void *hi, void *buf,
                        const void *ld);

#endif
