/* Every classic call, with all ranks active, at places that a seed fixes. The source uses only what
 * Debian's Global Arrays has too. A case is named CALL.SHAPE, such as get.3d.small. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <stdint.h>

#include "arrays.h"
#include "macdecls.h"

enum { MOST_AXES = 4, MOST_PLACES = 32 };

/* An array, and the extents of the patches that a case takes from it. */
typedef struct {
    const char *name;
    int ndim, dims[MOST_AXES], extents[MOST_AXES];
    int places; /* how many patches a case goes through */
} shape;

typedef enum { REGULAR, IRREGULAR, CYCLIC, SCALAPACK, TILED, RESTRICTED, MIRRORED, GHOSTS } layout;

/* A patch, as each interface spells it. */
typedef struct {
    int lo[MOST_AXES], hi[MOST_AXES], ld[MOST_AXES];
    int64_t lo64[MOST_AXES], hi64[MOST_AXES], ld64[MOST_AXES];
    Integer flo[MOST_AXES], fhi[MOST_AXES], fld[MOST_AXES];
} patch;

/* The shape after `previous` (NULL at first) that matches the shell pattern, and for which the
 * command line asks for this call. NULL if there is none. */
const shape *next_shape(const shape *previous, const char *call, const char *pattern);

/* Element `i` of a buffer of ints, longs, floats, doubles or double complex numbers. */
void store(int type, void *buffer, long i, double value);
double load(int type, const void *buffer, long i);

long product(const int *factors, int count);

/* A number from 0 to limit - 1 that depends on the seed alone. */
int random_below(int limit, uint64_t seed);

/* A patch with the shape's extents, of elements that lie `step` apart. Only with `wraps` may it
 * pass the array's edges. */
patch random_patch(const shape *s, int step, bool wraps, uint64_t seed);

/* Collective. */
int create_array(const shape *s, int type, layout how);

/* Defines a function whose body is the statements given, for a table of calls. */
#define CALL(name, parameter, ...)                                                                 \
    static void name(__attribute__((unused)) parameter) { __VA_ARGS__; }

/* How Fortran passes an INTEGER that the call only reads. */
typedef const Integer *In;

void time_transfers(void);
void time_queries(void);
void time_operations(void);
void time_resources(void);

#endif
