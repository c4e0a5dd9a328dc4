#include "armci/transport/rma/datatypes.h"

#include <string.h>

MPI_Datatype rma_element_type(grt_type type) {
    switch (type) {
    case GRT_INT8: return MPI_INT8_T;
    case GRT_INT16: return MPI_INT16_T;
    case GRT_INT32: return MPI_INT32_T;
    case GRT_INT64: return MPI_INT64_T;
    case GRT_FLOAT: return MPI_FLOAT;
    case GRT_DOUBLE: return MPI_DOUBLE;
    case GRT_LONG_DOUBLE: return MPI_LONG_DOUBLE;
    case GRT_COMPLEX_FLOAT: return MPI_C_FLOAT_COMPLEX;
    case GRT_COMPLEX_DOUBLE: return MPI_C_DOUBLE_COMPLEX;
    case GRT_COMPLEX_LONG_DOUBLE: return MPI_C_LONG_DOUBLE_COMPLEX;
    default: return MPI_BYTE;
    }
}

enum { CACHED_TYPES = 64 };

typedef struct {
    grt_shape packing; /* its remote side is the one described; no levels if the entry is free */
    grt_type part;
    MPI_Datatype type;
} entry;

static entry cache[2][CACHED_TYPES];

static unsigned hash(const grt_shape *packing, grt_type part) {
    const uint64_t mix = 0x9e3779b97f4a7c15;
    uint64_t h = (packing->row * (uint64_t)GRT_TYPE_COUNT + part) * mix;
    for (int l = 0; l < packing->levels; l++)
        h = ((h + packing->level[l].count) * mix + packing->level[l].remote) * mix;
    return (unsigned)(h >> 40);
}

static bool holds(const entry *e, const grt_shape *packing, grt_type part) {
    return e->packing.levels == packing->levels && e->packing.row == packing->row &&
           e->part == part &&
           !memcmp(e->packing.level, packing->level, packing->levels * sizeof(grt_level));
}

static void clear(entry *e) {
    if (e->packing.levels) MPI_Type_free(&e->type); /* MPI keeps it for unfinished operations */
    e->packing.levels = 0;
}

static MPI_Datatype build(const grt_shape *packing, mpi_data row) {
    mpi_data inner = row;
    for (int l = 0; l < packing->levels; l++) {
        MPI_Datatype outer;
        MPI_Type_create_hvector((int)packing->level[l].count, inner.count, packing->level[l].remote,
                                inner.type, &outer);
        if (l) MPI_Type_free(&inner.type);
        inner = (mpi_data){1, outer};
    }
    MPI_Type_commit(&inner.type);
    return inner.type;
}

mpi_data rma_type_of(const grt_shape *shape, shape_side side, grt_type part) {
    int size = part == GRT_OPAQUE ? 1 : grt_types[part].size;
    grt_shape packing = shape_packing(shape, side);
    mpi_data row = {(int)(packing.row / size), rma_element_type(part)};
    if (!packing.levels) return row;
    entry *e = &cache[side][hash(&packing, part) % CACHED_TYPES];
    if (!holds(e, &packing, part)) {
        clear(e);
        *e = (entry){packing, part, build(&packing, row)};
    }
    return (mpi_data){1, e->type};
}

void rma_types_free(void) {
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < CACHED_TYPES; i++) clear(&cache[side][i]);
}
