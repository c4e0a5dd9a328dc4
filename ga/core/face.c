#include "ga/core/face.h"

#include <stdio.h>
#include <string.h>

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
