#include "ga/core/face.h"

#include <stdio.h>
#include <string.h>

int face_write(face f, void *integers, int64_t at, int64_t value) {
    if (f.width == sizeof(int64_t))
        ((int64_t *)integers)[at] = value;
    else if (value == (int)value)
        ((int *)integers)[at] = (int)value;
    else
        return GRT_FAIL(STATUS_TOO_WIDE, "the value %lld does not fit a 32-bit argument",
                        (long long)value);
    return 0;
}

int face_write_axes(face f, int ndim, const int64_t ours[], int shift, void *theirs) {
    for (int d = 0; d < ndim; d++)
        GRT_TRY(face_write(f, theirs, face_axis(f, ndim, d), ours[d] + shift));
    return 0;
}

int face_write_box(face f, const box *b, void *lo, void *hi) {
    box shown = *b;
    if (box_volume(b) == 0)
        for (int d = 0; d < b->ndim; d++) shown.lo[d] = shown.hi[d] = -1;
    GRT_TRY(face_write_axes(f, b->ndim, shown.lo, f.base, lo));
    return face_write_axes(f, b->ndim, shown.hi, f.base - 1, hi);
}

int face_write_leading(face f, int ndim, const int64_t stride[], void *ld) {
    int64_t leading[MAX_AXES] = {0};
    for (int d = 0; d + 1 < ndim; d++) leading[d] = stride[d] ? stride[d + 1] / stride[d] : 0;
    return face_write_axes(f, ndim - 1, leading, 0, ld);
}

/* The caller's values may be anything, so the sums wrap. */
static long long shifted(int64_t value, int shift) {
    uint64_t sum = (uint64_t)value + shift;
    return (long long)sum;
}

static face_text list_text(face f, int ndim, const int64_t lo[], const int64_t hi[]) {
    face_text out = {"["};
    for (int i = 0; i < ndim; i++) {
        int d = face_axis(f, ndim, i);
        size_t used = strlen(out.text);
        used += snprintf(out.text + used, sizeof out.text - used, "%lld", shifted(lo[d], f.base));
        if (hi)
            used += snprintf(out.text + used, sizeof out.text - used, ":%lld",
                             shifted(hi[d], f.base - 1));
        snprintf(out.text + used, sizeof out.text - used, i + 1 < ndim ? ", " : "]");
    }
    return out;
}

face_text face_box_text(face f, const box *b) { return list_text(f, b->ndim, b->lo, b->hi); }

face_text face_index_text(face f, int ndim, const int64_t index[]) {
    return list_text(f, ndim, index, NULL);
}

face_text face_shape_text(face f, const box *b) {
    face_text out = {""};
    for (int i = 0; i < b->ndim; i++) {
        size_t used = strlen(out.text);
        snprintf(out.text + used, sizeof out.text - used, "%s%lld", i ? " x " : "",
                 (long long)box_extent(b, face_axis(f, b->ndim, i)));
    }
    return out;
}
