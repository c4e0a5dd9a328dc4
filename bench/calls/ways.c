#include "transfers.h"

void nga_get_(In g, In lo, In hi, void *buffer, In ld);
void nga_put_(In g, In lo, In hi, void *buffer, In ld);
void nga_acc_(In g, In lo, In hi, void *buffer, In ld, void *scale);
void ga_get_(In g, In ilo, In ihi, In jlo, In jhi, void *buffer, In ld);
void ga_put_(In g, In ilo, In ihi, In jlo, In jhi, void *buffer, In ld);
void ga_acc_(In g, In ilo, In ihi, In jlo, In jhi, void *buffer, In ld, void *scale);
void nga_nbget_(In g, In lo, In hi, void *buffer, In ld, Integer *request);
void nga_nbput_(In g, In lo, In hi, void *buffer, In ld, Integer *request);
void nga_nbacc_(In g, In lo, In hi, void *buffer, In ld, void *scale, Integer *request);
void ga_nbwait_(Integer *request);
void nga_gather_(In g, void *values, In subscripts, In n);
void nga_scatter_(In g, void *values, In subscripts, In n);
void nga_scatter_acc_(In g, void *values, In subscripts, In n, void *scale);

static int skip[MOST_AXES] = {SKIP, SKIP, SKIP, SKIP};

#define MOVE(name, ...) CALL(name, place *p, __VA_ARGS__)
#define C_PATCH p->array, p->at.lo, p->at.hi
#define C_BUFFER p->buffer, p->at.ld
#define C64_ARGUMENTS p->array, p->at.lo64, p->at.hi64, p->buffer, p->at.ld64
#define F_ARGUMENTS &p->farray, p->at.flo, p->at.fhi, p->buffer, p->at.fld
#define F2_ARGUMENTS                                                                               \
    &p->farray, p->at.flo, p->at.fhi, p->at.flo + 1, p->at.fhi + 1, p->buffer, p->at.fld
#define OUTWARD p->buffer, p->local_strides, p->remote, p->remote_strides, p->counts, p->levels
#define INWARD p->remote, p->remote_strides, p->buffer, p->local_strides, p->counts, p->levels

MOVE(get, NGA_Get(C_PATCH, C_BUFFER))
MOVE(put, NGA_Put(C_PATCH, C_BUFFER))
MOVE(acc, NGA_Acc(C_PATCH, C_BUFFER, p->scale))
MOVE(fenced_put, GA_Init_fence(), put(p), GA_Fence())
MOVE(fenced_acc, GA_Init_fence(), acc(p), GA_Fence())
MOVE(get64, NGA_Get64(C64_ARGUMENTS))
MOVE(put64, NGA_Put64(C64_ARGUMENTS))
MOVE(acc64, NGA_Acc64(C64_ARGUMENTS, p->scale))
MOVE(nb_get, NGA_NbGet(C_PATCH, C_BUFFER, &p->request))
MOVE(nb_put, NGA_NbPut(C_PATCH, C_BUFFER, &p->request))
MOVE(nb_acc, NGA_NbAcc(C_PATCH, C_BUFFER, p->scale, &p->request))
MOVE(nb_wait, NGA_NbWait(&p->request))
MOVE(strided_get, NGA_Strided_get(C_PATCH, skip, C_BUFFER))
MOVE(strided_put, NGA_Strided_put(C_PATCH, skip, C_BUFFER))
MOVE(strided_acc, NGA_Strided_acc(C_PATCH, skip, C_BUFFER, p->scale))
MOVE(periodic_get, NGA_Periodic_get(C_PATCH, C_BUFFER))
MOVE(periodic_put, NGA_Periodic_put(C_PATCH, C_BUFFER))
MOVE(periodic_acc, NGA_Periodic_acc(C_PATCH, C_BUFFER, p->scale))
MOVE(gather, NGA_Gather(p->array, p->buffer, p->subscripts, p->count))
MOVE(scatter, NGA_Scatter(p->array, p->buffer, p->subscripts, p->count))
MOVE(scatter_acc, NGA_Scatter_acc(p->array, p->buffer, p->subscripts, p->count, p->scale))
MOVE(flat_gather, NGA_Gather_flat(p->array, p->buffer, p->flat, p->count))
MOVE(flat_scatter, NGA_Scatter_flat(p->array, p->buffer, p->flat, p->count))
MOVE(flat_acc, NGA_Scatter_acc_flat(p->array, p->buffer, p->flat, p->count, p->scale))

MOVE(get_field, NGA_Get_field(C_PATCH, 0, sizeof(double), C_BUFFER))
MOVE(put_field, NGA_Put_field(C_PATCH, 0, sizeof(double), C_BUFFER))

MOVE(f_get, nga_get_(F_ARGUMENTS))
MOVE(f_put, nga_put_(F_ARGUMENTS))
MOVE(f_acc, nga_acc_(F_ARGUMENTS, p->scale))
MOVE(f2_get, ga_get_(F2_ARGUMENTS))
MOVE(f2_put, ga_put_(F2_ARGUMENTS))
MOVE(f2_acc, ga_acc_(F2_ARGUMENTS, p->scale))
MOVE(f_nb_get, nga_nbget_(F_ARGUMENTS, &p->request))
MOVE(f_nb_put, nga_nbput_(F_ARGUMENTS, &p->request))
MOVE(f_nb_acc, nga_nbacc_(F_ARGUMENTS, p->scale, &p->request))
MOVE(f_wait, ga_nbwait_(&p->request))
MOVE(f_gather, nga_gather_(&p->farray, p->buffer, p->fsubscripts, &p->fcount))
MOVE(f_scatter, nga_scatter_(&p->farray, p->buffer, p->fsubscripts, &p->fcount))
MOVE(f_scatter_acc, nga_scatter_acc_(&p->farray, p->buffer, p->fsubscripts, &p->fcount, p->scale))

MOVE(a_get, ARMCI_Get(p->remote, p->buffer, p->counts[0], p->target))
MOVE(a_put, ARMCI_Put(p->buffer, p->remote, p->counts[0], p->target))
MOVE(a_acc, ARMCI_Acc(ARMCI_ACC_DBL, p->scale, p->buffer, p->remote, p->counts[0], p->target))
MOVE(value_get, *(double *)p->buffer = ARMCI_GetValueDouble(p->remote, p->target))
MOVE(value_put, ARMCI_PutValueDouble(*(double *)p->buffer, p->remote, p->target))
MOVE(s_get, ARMCI_GetS(INWARD, p->target))
MOVE(s_put, ARMCI_PutS(OUTWARD, p->target))
MOVE(s_acc, ARMCI_AccS(ARMCI_ACC_DBL, p->scale, OUTWARD, p->target))
MOVE(s_fenced_put, s_put(p), ARMCI_Fence(p->target))
MOVE(s_fenced_acc, s_acc(p), ARMCI_AllFence())
MOVE(s_nb_get, ARMCI_NbGetS(INWARD, p->target, &p->handle))
MOVE(s_nb_put, ARMCI_NbPutS(OUTWARD, p->target, &p->handle))
MOVE(s_nb_acc, ARMCI_NbAccS(ARMCI_ACC_DBL, p->scale, OUTWARD, p->target, &p->handle))
MOVE(s_wait, ARMCI_Wait(&p->handle))
MOVE(v_get, ARMCI_GetV(&p->inward, 1, p->target))
MOVE(v_put, ARMCI_PutV(&p->outward, 1, p->target))
MOVE(v_acc, ARMCI_AccV(ARMCI_ACC_DBL, p->scale, &p->outward, 1, p->target))

/* A call without a name is not timed, and serves to check the others. */
static const char *const ALL[] = {"get", "put", "acc"}, *const WRITES[] = {NULL, "put", "acc"},
                         *const SUMS[] = {NULL, NULL, "acc"},
                         *const LISTS[] = {"gather", "scatter", "scatter_acc"};

const way WAYS[] = {
    {"", "?d.*", ALL, .calls = {get, put, acc}},
    {"int64_", "[24]d.small", ALL, .calls = {get64, put64, acc64}},
    {"fenced_", "2d.[esm]*", WRITES, .calls = {get, fenced_put, fenced_acc}},
    {"nb_", "?d.small", ALL, .calls = {nb_get, nb_put, nb_acc}, nb_wait},
    {"nb_", "2d.[eml]*", ALL, .calls = {nb_get, nb_put, nb_acc}, nb_wait},
    {"int_", "2d.[sl]*", SUMS, .calls = {get, put, acc}, .type = C_INT},
    {"long_", "2d.[sl]*", SUMS, .calls = {get, put, acc}, .type = C_LONG},
    {"float_", "2d.[sl]*", SUMS, .calls = {get, put, acc}, .type = C_FLOAT},
    {"complex_", "2d.[sl]*", SUMS, .calls = {get, put, acc}, .type = C_DCPL},
    {"irregular_", "2d.[sl]*", ALL, .calls = {get, put, acc}, .layout = IRREGULAR},
    {"restricted_", "2d.small", ALL, .calls = {get, put, acc}, .layout = RESTRICTED},
    {"ghosted_", "3d.small", ALL, .calls = {get, put, acc}, .layout = GHOSTS},
    {"cyclic_", "[23]d.[sm]*", ALL, .calls = {get, put, acc}, .layout = CYCLIC},
    {"scalapack_", "2d.[sm]*", ALL, .calls = {get, put, acc}, .layout = SCALAPACK},
    {"tiled_", "2d.[sm]*", ALL, .calls = {get, put, acc}, .layout = TILED},
    {"field_", "1d.small", ALL, .calls = {get_field, put_field}},
    {"strided_", "[123]d.small", ALL, .calls = {strided_get, strided_put, strided_acc},
     .selects = STRIDED},
    {"periodic_", "?d.[sm]*", ALL, .calls = {periodic_get, periodic_put, periodic_acc},
     .selects = PERIODIC},
    {"", "[124]d.[esm]*", LISTS, .calls = {gather, scatter, scatter_acc}, .selects = POINTS},
    {"flat_", "3d.small", LISTS, .calls = {flat_gather, flat_scatter, flat_acc}, .selects = POINTS},
    {"cyclic_", "2d.small", LISTS, .calls = {gather, scatter, scatter_acc}, .selects = POINTS,
     .layout = CYCLIC},

    {"fortran.nga_", "?d.small", ALL, .calls = {f_get, f_put, f_acc}},
    {"fortran.ga_", "2d.[esl]*", ALL, .calls = {f2_get, f2_put, f2_acc}},
    {"fortran.nga_nb", "2d.small", ALL, .calls = {f_nb_get, f_nb_put, f_nb_acc}, f_wait},
    {"fortran.nga_", "2d.small", LISTS, .calls = {f_gather, f_scatter, f_scatter_acc},
     .selects = POINTS},

    {"armci.", "1d.*", ALL, .calls = {a_get, a_put, a_acc}, .selects = ROWS},
    {"armci.value_", "1d.element", ALL, .calls = {value_get, value_put}, .selects = ROWS},
    {"armci.strided_", "[234]d.[slc]*", ALL, .calls = {s_get, s_put, s_acc}, .selects = ROWS},
    {"armci.fenced_", "2d.small", WRITES, .calls = {s_get, s_fenced_put, s_fenced_acc},
     .selects = ROWS},
    {"armci.nb_", "[12]d.[sl]*", ALL, .calls = {s_nb_get, s_nb_put, s_nb_acc}, s_wait, ROWS},
    {"armci.vector_", "2d.[eslc]*", ALL, .calls = {v_get, v_put, v_acc}, .selects = ROWS},
};
const size_t WAY_COUNT = BENCH_COUNT(WAYS);
