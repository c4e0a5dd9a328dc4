/* Times each way to get, put and accumulate. What a rank writes to an element depends on the
 * element alone, so the result is known however the ranks' places overlap. */
#include "transfers.h"

#include <stdio.h>
#include <string.h>

enum { SCALE = 2, NAME_SIZE = 64 };

typedef struct {
    const way *way;
    const shape *shape;
    int type, array;
    void **bases; /* from ARMCI_Malloc, in place of the array */
    DoubleComplex scale;
    transfer_call *call;
    place places[MOST_PLACES];
} workload;

static double value_at(long offset) { return (double)(1 + offset % 31); }

/* ---- places ---- */

static void split_offset(long offset, int ndim, const int *dims, int *index) {
    for (int axis = ndim - 1; axis >= 0; offset /= dims[axis--])
        index[axis] = (int)(offset % dims[axis]);
}

/* A rank's place number `i`. The offsets of its elements go to `offsets`. */
static patch choose_elements(const workload *w, int rank, int i, long *offsets) {
    const long prime = 104729; /* a step that visits no point twice */
    const shape *s = w->shape;
    selection selects = w->way->selects;
    int step = selects == STRIDED ? SKIP : 1, index[MOST_AXES];
    patch at =
        random_patch(s, step, selects == PERIODIC, (uint64_t)rank * MOST_PLACES + (uint64_t)i);
    for (long k = 0; k < product(s->extents, s->ndim); k++) {
        split_offset(k, s->ndim, s->extents, index);
        offsets[k] = 0;
        for (int axis = 0; axis < s->ndim; axis++)
            offsets[k] =
                offsets[k] * s->dims[axis] + (at.lo[axis] + step * index[axis]) % s->dims[axis];
        if (selects == POINTS) offsets[k] = (offsets[0] + k * prime) % product(s->dims, s->ndim);
    }
    return at;
}

static void describe_points(place *p, const shape *s) {
    size_t count = (size_t)p->count, ndim = (size_t)s->ndim;
    p->flat = bench_alloc(count * ndim, sizeof *p->flat);
    p->subscripts = bench_alloc(count, sizeof *p->subscripts);
    p->fsubscripts = bench_alloc(count * ndim, sizeof *p->fsubscripts);
    for (size_t k = 0; k < count; k++) {
        p->subscripts[k] = p->flat + k * ndim;
        split_offset(p->offsets[k], s->ndim, s->dims, p->subscripts[k]);
        for (size_t axis = 0; axis < ndim; axis++)
            p->fsubscripts[k * ndim + axis] = p->subscripts[k][ndim - 1 - axis] + 1;
    }
}

static void describe_rows(place *p, const shape *s, void **bases) {
    int length = s->extents[s->ndim - 1], rows = p->count / length, size = sizeof(double);
    p->target = (GA_Nodeid() + 1) % GA_Nnodes();
    p->remote = (char *)bases[p->target] + p->offsets[0] * size;
    p->levels = s->ndim - 1;
    for (int level = 0; level < s->ndim; level++) {
        int axis = s->ndim - 1 - level;
        p->counts[level] = s->extents[axis] * (level == 0 ? size : 1);
        p->local_strides[level] = size * (int)product(s->extents + axis, level + 1);
        p->remote_strides[level] = size * (int)product(s->dims + axis, level + 1);
    }
    void **here = bench_alloc((size_t)rows, sizeof *here);
    void **there = bench_alloc((size_t)rows, sizeof *there);
    for (long row = 0; row < rows; row++) {
        here[row] = (double *)p->buffer + row * length;
        there[row] = (double *)bases[p->target] + p->offsets[row * length];
    }
    p->outward = p->inward = (armci_giov_t){.bytes = p->counts[0], .ptr_array_len = rows};
    p->outward.src_ptr_array = p->inward.dst_ptr_array = here;
    p->outward.dst_ptr_array = p->inward.src_ptr_array = there;
    ARMCI_INIT_HANDLE(&p->handle);
}

static void open_workload(workload *w, const way *how, const shape *s) {
    *w = (workload){.way = how, .shape = s, .type = how->type ? how->type : C_DBL};
    store(w->type, &w->scale, 0, SCALE);
    if (how->selects == ROWS) {
        w->bases = bench_alloc((size_t)GA_Nnodes(), sizeof *w->bases);
        if (ARMCI_Malloc(w->bases, product(s->dims, s->ndim) * (long)sizeof(double)) != 0)
            GA_Error("no memory for the target", 1);
    } else {
        w->array = create_array(s, w->type, how->layout);
    }
    for (int i = 0; i < s->places; i++) {
        place *p = &w->places[i];
        p->farray = p->array = w->array;
        p->fcount = p->count = (int)product(s->extents, s->ndim);
        p->scale = &w->scale;
        p->buffer = bench_alloc((size_t)p->count, sizeof w->scale);
        p->offsets = bench_alloc((size_t)p->count, sizeof *p->offsets);
        p->at = choose_elements(w, GA_Nodeid(), i, p->offsets);
        if (how->selects == POINTS) describe_points(p, s);
        if (how->selects == ROWS) describe_rows(p, s, w->bases);
    }
}

static void close_workload(workload *w) {
    for (place *p = w->places; p < w->places + w->shape->places; p++) {
        void *owned[] = {p->buffer,
                         p->offsets,
                         p->flat,
                         p->subscripts,
                         p->fsubscripts,
                         p->outward.src_ptr_array,
                         p->outward.dst_ptr_array};
        for (size_t i = 0; i < BENCH_COUNT(owned); i++) free(owned[i]);
    }
    if (w->bases)
        ARMCI_Free(w->bases[GA_Nodeid()]);
    else
        GA_Destroy(w->array);
    free(w->bases);
}

/* ---- timing and checking ---- */

static void visit_places(void *context) {
    workload *w = context;
    int count = w->shape->places;
    for (int i = 0; i < count; i++) w->call(&w->places[i]);
    for (int i = 0; w->way->wait && i < count; i++) w->way->wait(&w->places[i]);
}

static void visit_once(workload *w, direction d) {
    w->call = w->way->calls[d];
    ARMCI_Barrier();
    visit_places(w);
    ARMCI_Barrier();
}

static void fill_buffers(workload *w, double factor) {
    for (place *p = w->places; p < w->places + w->shape->places; p++)
        for (long k = 0; k < p->count; k++)
            store(w->type, p->buffer, k, factor * value_at(p->offsets[k]));
}

static void zero_target(workload *w) {
    size_t elements = (size_t)product(w->shape->dims, w->shape->ndim);
    if (w->bases)
        memset(w->bases[GA_Nodeid()], 0, elements * sizeof(double));
    else
        GA_Zero(w->array);
}

/* How many places hold each element. In ARMCI's memory, each target has one writer. */
static unsigned char *count_writers(const workload *w) {
    const shape *s = w->shape;
    unsigned char *writers = bench_alloc((size_t)product(s->dims, s->ndim), sizeof *writers);
    long count = w->places[0].count, *offsets = bench_alloc((size_t)count, sizeof *offsets);
    for (int rank = 0; rank < GA_Nnodes(); rank++) {
        for (int i = 0; i < s->places && (!w->bases || rank == GA_Nodeid()); i++) {
            choose_elements(w, rank, i, offsets);
            for (long k = 0; k < count; k++) writers[offsets[k]]++;
        }
    }
    free(offsets);
    return writers;
}

static bool buffers_hold(const workload *w, direction d, long visits) {
    unsigned char *writers = d == ACCUMULATE ? count_writers(w) : NULL;
    bool ok = true;
    for (const place *p = w->places; p < w->places + w->shape->places; p++) {
        for (long k = 0; k < p->count; k++) {
            double factor = writers ? (double)visits * SCALE * writers[p->offsets[k]] : 1;
            ok &= load(w->type, p->buffer, k) == factor * value_at(p->offsets[k]);
        }
    }
    free(writers);
    return ok;
}

static void time_direction(workload *w, direction d, const char *name) {
    zero_target(w);
    fill_buffers(w, 1);
    if (d == GET) {
        visit_once(w, PUT);
        fill_buffers(w, 0);
    }
    w->call = w->way->calls[d];
    bench_result timed = bench_measure_briefly(visit_places, w, BENCH_ALL);
    if (d != GET) {
        fill_buffers(w, 0);
        visit_once(w, GET);
    }
    bench_report(timed.seconds / w->shape->places, buffers_hold(w, d, timed.calls), "%s.%s", name,
                 w->shape->name);
}

void time_transfers(void) {
    static workload w;
    for (const way *how = WAYS; how < WAYS + WAY_COUNT; how++) {
        for (direction d = GET; d < DIRECTIONS; d++) {
            if (!how->names[d] || !how->calls[d]) continue;
            char name[NAME_SIZE];
            snprintf(name, sizeof name, "%s%s", how->prefix, how->names[d]);
            for (const shape *s = NULL; (s = next_shape(s, name, how->shapes));) {
                open_workload(&w, how, s);
                time_direction(&w, d, name);
                close_workload(&w);
            }
        }
    }
}
