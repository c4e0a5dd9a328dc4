/* How Fortran calls C. A name is in lower case and ends in an underscore. Every argument comes by
 * address. A string has no terminator and is padded with blanks, and its length follows the last
 * argument. Some programs leave out arguments that mean nothing, so those are never read.
 *
 * The files of this folder are C, and are in libga even where there is no Fortran compiler. */
#ifndef GA_API_FORTRAN_FORTRAN_H
#define GA_API_FORTRAN_FORTRAN_H

#include <limits.h>
#include <string.h>

#include "ga/api/face.h"

#define EXPORT __attribute__((visibility("default")))

/* Exports another name for an entry point of this file. */
#define ALSO(name, original) EXPORT ALIAS(name, original)

/* An INTEGER argument that the call only reads. */
typedef const Integer *In;

#define UNUSED __attribute__((unused))

static inline size_t trimmed_length(const char *text, size_t length) {
    while (length > 0 && text[length - 1] == ' ') length--;
    return length;
}

static inline const char *terminated_copy(char *copy, const char *text, size_t length) {
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

/* A Fortran string as a C string, which lasts until the calling function returns. */
#define C_STRING(text, length)                                                                     \
    terminated_copy(__builtin_alloca(trimmed_length(text, length) + 1), text,                      \
                    trimmed_length(text, length))

static inline void write_string(const char *from, char *text, size_t length) {
    size_t kept = strnlen(from, length);
    memcpy(text, from, kept);
    memset(text + kept, ' ', length - kept);
}

/* For a handle, rank or code. A value that doesn't fit stays out of every valid range. */
GRT_INLINE int narrow(int64_t value) { return (int)grt_max(INT_MIN, grt_min(value, INT_MAX)); }

/* For a result. Ends the job if it doesn't fit. */
GRT_INLINE Integer as_integer(const char *call, int64_t value) {
    Integer result = (Integer)value;
    if (result != value) api_insist(call, face_write(FORTRAN_FACE, &result, 0, value));
    return result;
}

#endif
