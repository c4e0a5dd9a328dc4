/* From the types of files to the types of arrays, without changing any value. */
#ifndef GA_IO_CONVERT_H
#define GA_IO_CONVERT_H

#include "ga/core/types.h"
#include "ga/io/npy.h"

static inline npy_type convert_stored_type(const element_type *type) {
    return (npy_type){.kind = type->kind, .size = type->size};
}

/* Whether the two differ in more than their byte order. */
static inline bool convert_widens(npy_type from, const element_type *to) {
    return from.kind != to->kind || from.size != to->size;
}

/* The code of the very type that is stored: `noted`, if that is a name for it. 0 for raw bytes. */
GRT_STATUS convert_exact_code(npy_type type, int noted);

/* The narrowest type of ga.h that holds it, if there is one. */
GRT_STATUS convert_classic_code(npy_type type);

/* Whether `to` holds every value of `from`. */
bool convert_is_exact(npy_type from, const element_type *to);

/* Reverses the bytes of each number, in place. */
void convert_swap(npy_type type, char *data, int64_t count);

/* For different types, of which convert_is_exact approves. */
void convert_widen(const element_type *to, void *out, npy_type from, const void *in, int64_t count);

#endif
