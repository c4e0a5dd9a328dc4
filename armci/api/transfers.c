/* Contiguous and strided transfers, values and flags. */
#include <string.h>

#include "armci/api/moves.h"

/* ---- any shape, by any route ---- */

/* One side of a strided transfer, as the caller describes it. */
typedef struct {
    const void *address;
    const int *stride;
} side;

static int read_level(const move *m, side source, side destination, const int *count, int l,
                      grt_level *level) {
    int repeats = count[l + 1];
    if (repeats < 0)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "count[%d] is %d, but must be 0 or more", l + 1,
                        repeats);
    /* Programs leave a stride unset where it is never taken. */
    int from = repeats > 1 ? source.stride[l] : 0;
    int to = repeats > 1 ? destination.stride[l] : 0;
    if (from < 0)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "src_stride[%d] is %d, but must be 0 or more", l,
                        from);
    if (repeats > 1 && to < count[0])
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                        "dst_stride[%d] is %d, but must be at least count[0], which is %d bytes", l,
                        to, count[0]);
    *level =
        m->action.verb == GRT_GET ? (grt_level){repeats, to, from} : (grt_level){repeats, from, to};
    return move_check_alignment(m, level->remote);
}

/* *span is from the first remote byte to just past the last, or 0 if the shape is empty. */
static int read_shape(const move *m, side source, side destination, const int *count, int levels,
                      grt_shape *shape, int64_t *span) {
    GRT_TRY(check_below(levels, GRT_MAX_LEVELS + 1, "the number of stride levels"));
    GRT_TRY(check_pointer(count, "count"));
    GRT_TRY(check_count(count[0], levels ? "count[0]" : "the size"));
    GRT_TRY(move_check_size(m, count[0]));
    if (levels) GRT_TRY(check_pointer(source.stride && destination.stride, "an array of strides"));

    shape->levels = levels;
    *span = shape->row = count[0];
    bool empty = !count[0];
    for (int l = 0; l < levels; l++) {
        grt_level *level = &shape->level[l];
        GRT_TRY(read_level(m, source, destination, count, l, level));
        empty |= !level->count;
        *span = grt_min(*span + (level->count - 1) * level->remote, INT64_MAX / 2);
    }
    if (empty) *span = 0;
    return 0;
}

static int strided(move *m, side source, side destination, const int *count, int levels) {
    GRT_TRY(move_begin(m));
    grt_shape shape;
    int64_t span;
    GRT_TRY(read_shape(m, source, destination, count, levels, &shape, &span));
    if (span) {
        bool get = m->action.verb == GRT_GET;
        const void *local = get ? destination.address : source.address;
        const void *remote = get ? source.address : destination.address;
        grt_place place;
        GRT_TRY(check_pointer(local, "the local buffer"));
        GRT_TRY(directory_locate(remote, span, m->proc, &place));
        GRT_TRY(move_check_alignment(m, (uintptr_t)remote));
        move_start(m, place, (void *)local, &shape);
    }
    return move_end(m);
}

static int contiguous(move *m, const void *src, void *dst, int bytes) {
    return strided(m, (side){src, NULL}, (side){dst, NULL}, &bytes, 0);
}

/* ---- the fast path ---- */

/* Does a correct put or get that is nothing but a copy. Returns false for any other. */
GRT_INLINE bool copied(grt_verb verb, const void *src, void *dst, int bytes, int proc) {
    grt_place place;
    if (!src || !dst || !move_is_direct(verb == GRT_GET ? src : dst, bytes, proc, &place))
        return false;
    move_keep_order(verb);
    memmove(dst, src, bytes);
    return true;
}

/* The same for an accumulate. */
GRT_INLINE bool added(int code, const void *scale, const void *src, void *dst, int bytes,
                      int proc) {
    if ((unsigned)code >= ACCUMULATE_TYPES || !scale || !src) return false;
    grt_type type = accumulate_types[code];
    grt_place place;
    if (((uintptr_t)dst | (unsigned)bytes) & (grt_types[type].size - 1)) return false;
    if (!move_is_direct(dst, bytes, proc, &place)) return false;
    move_keep_order(GRT_ACCUMULATE);
    grt_accumulate_direct(place.segment, place.offset, dst, src, &(grt_rows){bytes, 1, 0, 0}, type,
                          scale);
    return true;
}

#define PUT_NOW(src, dst, bytes, proc)                                                             \
    (copied(GRT_PUT, src, dst, bytes, proc)                                                        \
         ? 0                                                                                       \
         : WAITING(contiguous(BLOCKING(proc, PUT), src, dst, bytes)))

#define GET_NOW(src, dst, bytes, proc)                                                             \
    (copied(GRT_GET, src, dst, bytes, proc)                                                        \
         ? 0                                                                                       \
         : WAITING(contiguous(BLOCKING(proc, GET), src, dst, bytes)))

/* ---- contiguous ---- */

int ARMCI_Put(const void *src, void *dst, int bytes, int proc) {
    return PUT_NOW(src, dst, bytes, proc);
}

int ARMCI_Get(const void *src, void *dst, int bytes, int proc) {
    return GET_NOW(src, dst, bytes, proc);
}

int ARMCI_Acc(int type, const void *scale, const void *src, void *dst, int bytes, int proc) {
    if (added(type, scale, src, dst, bytes, proc)) return 0;
    return WAITING(contiguous(BLOCKING(proc, ACCUMULATE(type, scale)), src, dst, bytes));
}

int ARMCI_NbPut(const void *src, void *dst, int bytes, int proc, armci_hdl_t *handle) {
    if (copied(GRT_PUT, src, dst, bytes, proc)) return move_note(handle);
    return WAITING(contiguous(NONBLOCKING(proc, handle, PUT), src, dst, bytes));
}

int ARMCI_NbGet(const void *src, void *dst, int bytes, int proc, armci_hdl_t *handle) {
    if (copied(GRT_GET, src, dst, bytes, proc)) return move_note(handle);
    return WAITING(contiguous(NONBLOCKING(proc, handle, GET), src, dst, bytes));
}

/* ---- strided ---- */

/* The strided calls all name their arguments alike. */
#define STRIDED(m)                                                                                 \
    WAITING(strided(m, (side){src, src_stride}, (side){dst, dst_stride}, count, levels))

int ARMCI_PutS(const void *src, const int src_stride[], void *dst, const int dst_stride[],
               const int count[], int levels, int proc) {
    return STRIDED(BLOCKING(proc, PUT));
}

int ARMCI_GetS(const void *src, const int src_stride[], void *dst, const int dst_stride[],
               const int count[], int levels, int proc) {
    return STRIDED(BLOCKING(proc, GET));
}

int ARMCI_AccS(int type, const void *scale, const void *src, const int src_stride[], void *dst,
               const int dst_stride[], const int count[], int levels, int proc) {
    return STRIDED(BLOCKING(proc, ACCUMULATE(type, scale)));
}

int ARMCI_NbPutS(const void *src, const int src_stride[], void *dst, const int dst_stride[],
                 const int count[], int levels, int proc, armci_hdl_t *handle) {
    return STRIDED(NONBLOCKING(proc, handle, PUT));
}

int ARMCI_NbGetS(const void *src, const int src_stride[], void *dst, const int dst_stride[],
                 const int count[], int levels, int proc, armci_hdl_t *handle) {
    return STRIDED(NONBLOCKING(proc, handle, GET));
}

int ARMCI_NbAccS(int type, const void *scale, const void *src, const int src_stride[], void *dst,
                 const int dst_stride[], const int count[], int levels, int proc,
                 armci_hdl_t *handle) {
    return STRIDED(NONBLOCKING(proc, handle, ACCUMULATE(type, scale)));
}

/* ---- values ---- */

/* The value lives on the stack, so even this put waits until its source is free. */
static int put_value_later(move *m, const void *value, void *dst, int bytes) {
    GRT_TRY(contiguous(m, value, dst, bytes));
    grt_wait(m->request);
    return 0;
}

#define VALUE_CALLS(number, put, put_later, get)                                                   \
    int put(number value, void *dst, int proc) {                                                   \
        return PUT_NOW(&value, dst, sizeof value, proc);                                           \
    }                                                                                              \
    int put_later(number value, void *dst, int proc, armci_hdl_t *handle) {                        \
        return WAITING(                                                                            \
            put_value_later(NONBLOCKING(proc, handle, PUT), &value, dst, sizeof value));           \
    }                                                                                              \
    number get(const void *src, int proc) {                                                        \
        number value = 0;                                                                          \
        GET_NOW(src, (void *)&value, sizeof value, proc);                                          \
        return value;                                                                              \
    }

VALUE_CALLS(int, ARMCI_PutValueInt, ARMCI_NbPutValueInt, ARMCI_GetValueInt)
VALUE_CALLS(long, ARMCI_PutValueLong, ARMCI_NbPutValueLong, ARMCI_GetValueLong)
VALUE_CALLS(float, ARMCI_PutValueFloat, ARMCI_NbPutValueFloat, ARMCI_GetValueFloat)
VALUE_CALLS(double, ARMCI_PutValueDouble, ARMCI_NbPutValueDouble, ARMCI_GetValueDouble)

/* ---- flags ---- */

static int put_with_flag(side source, side destination, const int *count, int levels, int *flag,
                         int value, int proc) {
    grt_place place;
    GRT_TRY(check_proc(proc, "proc"));
    if (directory_locate(flag, sizeof *flag, proc, &place))
        return GRT_FAIL(ARMCIX_ERR_INDEX, "the flag: %s", ARMCIX_Error_message());
    GRT_TRY(strided(BLOCKING(proc, PUT), source, destination, count, levels));
    return contiguous(BLOCKING(proc, PUT, .action.flags = GRT_URGENT), &value, flag, sizeof value);
}

int ARMCI_Put_flag(const void *src, void *dst, int bytes, int *flag, int value, int proc) {
    return WAITING(
        put_with_flag((side){src, NULL}, (side){dst, NULL}, &bytes, 0, flag, value, proc));
}

int ARMCI_PutS_flag(const void *src, const int src_stride[], void *dst, const int dst_stride[],
                    const int count[], int levels, int *flag, int value, int proc) {
    return WAITING(put_with_flag((side){src, src_stride}, (side){dst, dst_stride}, count, levels,
                                 flag, value, proc));
}

int ARMCI_PutS_flag_dir(const void *src, const int src_stride[], void *dst, const int dst_stride[],
                        const int count[], int levels, int *flag, int value, int proc) {
    return WAITING(put_with_flag((side){src, src_stride}, (side){dst, dst_stride}, count, levels,
                                 flag, value, proc));
}
