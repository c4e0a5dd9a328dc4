/* Contiguous and strided transfers, values and flags. */
#include "armci/api/moves.h"

/* ---- any shape, by any route ---- */

static int strided(move *m, side source, side destination, const int *count, int levels) {
    move_part part;
    GRT_TRY(move_begin(m));
    GRT_TRY(move_read_part(m, source, destination, count, levels, &part));
    if (part.local) move_start(m, part.remote, part.local, &part.shape);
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
    move_bytes(dst, src, bytes);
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
