/* Collective operations on small and middling arrays, and on patches that lie at different places
 * in each operand. The operands are constant, so each result is one known number. */
#include "calls.h"

void ga_zero_(In g);
void ga_scale_(In g, void *factor);
void ga_copy_(In from, In to);
void ga_add_(void *alpha, In a, void *beta, In b, In c);
double ga_ddot_(In a, In b);
void nga_fill_patch_(In g, In lo, In hi, void *value);
void nga_copy_patch_(const char *trans, In a, In alo, In ahi, In b, In blo, In bhi, size_t length);

/* What A, B, C and the vector V hold at first. C takes the result. */
enum { A = 2, B = 8, C = -4, V = -1 };
enum { PLACES = 2, OPERANDS = 3 };

typedef struct operands operands;
typedef void operation_call(operands *o);

struct operands {
    int a, b, c, v, n, places;
    Integer fa, fb, fc;
    patch all_patches[PLACES][OPERANDS], *at;
    operation_call *call;
    double result;
};

/* In the type of the operands. */
static DoubleComplex one, minus_one, three;
static int found[MOST_AXES];

#define DO(name, ...) CALL(name, operands *o, __VA_ARGS__)
#define IN_A o->a, o->at[0].lo, o->at[0].hi
#define IN_B o->b, o->at[1].lo, o->at[1].hi
#define IN_C o->c, o->at[2].lo, o->at[2].hi

DO(zero, GA_Zero(o->c))
DO(fill, GA_Fill(o->c, &three))
DO(scale, GA_Scale(o->c, &minus_one))
DO(add_constant, GA_Add_constant(o->c, &one))
DO(abs_value, GA_Abs_value(o->c))
DO(recip, GA_Recip(o->c))
DO(copy, GA_Copy(o->a, o->c))
DO(add, GA_Add(&three, o->a, &one, o->b, o->c))
DO(multiply, GA_Elem_multiply(o->a, o->b, o->c))
DO(divide, GA_Elem_divide(o->a, o->b, o->c))
DO(maximum, GA_Elem_maximum(o->a, o->b, o->c))
DO(median, GA_Median(o->a, o->b, o->a, o->c))
DO(dot, o->result = GA_Ddot(o->a, o->b))
DO(norm1, GA_Norm1(o->a, &o->result))
DO(norm_infinity, GA_Norm_infinity(o->c, &o->result))
DO(select_elem, NGA_Select_elem(o->a, "max", &o->result, found))
DO(transpose, GA_Transpose(o->a, o->c))
DO(symmetrize, GA_Symmetrize(o->c))
DO(zero_diagonal, GA_Zero_diagonal(o->c))
DO(shift_diagonal, GA_Shift_diagonal(o->c, &one))
DO(set_diagonal, GA_Set_diagonal(o->c, o->v))
DO(add_diagonal, GA_Add_diagonal(o->c, o->v))
DO(scale_rows, GA_Scale_rows(o->c, o->v))
DO(scale_cols, GA_Scale_cols(o->c, o->v))
DO(dgemm, GA_Dgemm('N', 'N', o->n, o->n, o->n, 1, o->a, o->b, 0, o->c))
DO(dgemm_transposed, GA_Dgemm('T', 'N', o->n, o->n, o->n, 1, o->a, o->b, 0, o->c))
DO(sgemm, GA_Sgemm('N', 'N', o->n, o->n, o->n, 1, o->a, o->b, 0, o->c))
DO(zgemm, GA_Zgemm('N', 'N', o->n, o->n, o->n, one, o->a, o->b, (DoubleComplex){0, 0}, o->c))
DO(idot, o->result = GA_Idot(o->a, o->b))
DO(zdot, o->result = GA_Zdot(o->a, o->b).real)
DO(step_max, GA_Step_max(o->b, o->c, &o->result))
DO(get_diag, GA_Get_diag(o->c, o->v), NGA_Get(o->v, &(int){0}, &(int){0}, &o->result, NULL))
DO(lu_solve, GA_Lu_solve('N', o->a, o->c))
DO(llt_solve, GA_Llt_solve(o->a, o->c))
DO(merge, GA_Merge_mirrored(o->c))
DO(enumerate, GA_Patch_enum(o->c, 0, o->n - 1, &three, &one))
DO(scan_add, GA_Scan_add(o->a, o->c, o->b, 0, o->n - 1, 0))
DO(scan_copy, GA_Scan_copy(o->a, o->c, o->b, 0, o->n - 1))
DO(pack, GA_Pack(o->a, o->c, o->b, 0, o->n - 1, found))
DO(unpack, GA_Unpack(o->a, o->c, o->b, 0, o->n - 1, found))
DO(update_ghosts, GA_Update_ghosts(o->c))
DO(update_ghost_dir, NGA_Update_ghost_dir(o->c, 0, -1, 1))

DO(zero_patch, NGA_Zero_patch(IN_C))
DO(fill_patch, NGA_Fill_patch(IN_C, &three))
DO(scale_patch, NGA_Scale_patch(IN_C, &minus_one))
DO(add_constant_patch, GA_Add_constant_patch(IN_C, &one))
DO(abs_patch, GA_Abs_value_patch(IN_C))
DO(copy_patch, NGA_Copy_patch('N', IN_A, IN_C))
DO(transposed_patch, NGA_Copy_patch('T', IN_A, IN_C))
DO(matmul_patch, NGA_Matmul_patch('N', 'N', &one, &(double){0}, IN_A, IN_B, IN_C))
DO(add_patch, NGA_Add_patch(&three, IN_A, &one, IN_B, IN_C))
DO(multiply_patch, GA_Elem_multiply_patch(IN_A, IN_B, IN_C))
DO(dot_patch, o->result = NGA_Ddot_patch(o->a, 'N', o->at[0].lo, o->at[0].hi, o->b, 'N',
                                         o->at[1].lo, o->at[1].hi))

DO(f_zero, ga_zero_(&o->fc))
DO(f_scale, ga_scale_(&o->fc, &minus_one))
DO(f_copy, ga_copy_(&o->fa, &o->fc))
DO(f_add, ga_add_(&three, &o->fa, &one, &o->fb, &o->fc))
DO(f_dot, o->result = ga_ddot_(&o->fa, &o->fb))
DO(f_fill_patch, nga_fill_patch_(&o->fc, o->at[2].flo, o->at[2].fhi, &three))
DO(f_copy_patch,
   nga_copy_patch_("n", &o->fa, o->at[0].flo, o->at[0].fhi, &o->fc, o->at[2].flo, o->at[2].fhi, 1))

/* Where the expected number shows after one call. */
typedef enum {
    ELEMENT,    /* in the first element of C's patch */
    PRODUCT,    /* there, times the order of the patches */
    SOLUTION,   /* there, with the identity for A */
    MERGED,     /* there, times the number of nodes */
    RESULT,     /* in what the call returns */
    SUM,        /* there, times the number of elements */
    GHOST_CELL, /* in the cell before the first element of the caller's block of C */
} outcome;

typedef struct {
    const char *name, *shapes;
    operation_call *call;
    double expected;
    outcome shows;
    layout layout;
    int type;
} operation;

#define WHOLE "[vma]*"
#define MATRICES "matrix.*"
#define VECTORS "vector.*"
#define PATCHES "?d.[sl]*"
#define MATRIX_PATCHES "2d.[sl]*"

static const operation OPERATIONS[] = {
    {"zero", WHOLE, zero, 0, ELEMENT, REGULAR, C_DBL},
    {"fill", MATRICES, fill, 3, ELEMENT, REGULAR, C_DBL},
    {"scale", MATRICES, scale, -C, ELEMENT, REGULAR, C_DBL},
    {"add_constant", MATRICES, add_constant, C + 1, ELEMENT, REGULAR, C_DBL},
    {"abs_value", MATRICES, abs_value, -C, ELEMENT, REGULAR, C_DBL},
    {"recip", MATRICES, recip, 1.0 / C, ELEMENT, REGULAR, C_DBL},
    {"copy", WHOLE, copy, A, ELEMENT, REGULAR, C_DBL},
    {"copy_to_irregular", MATRICES, copy, A, ELEMENT, IRREGULAR, C_DBL},
    {"copy_to_cyclic", "matrix.large", copy, A, ELEMENT, CYCLIC, C_DBL},
    {"add", WHOLE, add, 3 * A + B, ELEMENT, REGULAR, C_DBL},
    {"elem_multiply", MATRICES, multiply, A *B, ELEMENT, REGULAR, C_DBL},
    {"elem_divide", MATRICES, divide, 1.0 * A / B, ELEMENT, REGULAR, C_DBL},
    {"elem_maximum", MATRICES, maximum, B, ELEMENT, REGULAR, C_DBL},
    {"median", MATRICES, median, A, ELEMENT, REGULAR, C_DBL},
    {"dot", WHOLE, dot, A *B, SUM, REGULAR, C_DBL},
    {"norm1", MATRICES, norm1, A, SUM, REGULAR, C_DBL},
    {"norm_infinity", MATRICES, norm_infinity, -C, RESULT, REGULAR, C_DBL},
    {"select_elem", MATRICES, select_elem, A, RESULT, REGULAR, C_DBL},
    {"transpose", MATRICES, transpose, A, ELEMENT, REGULAR, C_DBL},
    {"symmetrize", MATRICES, symmetrize, C, ELEMENT, REGULAR, C_DBL},
    {"zero_diagonal", MATRICES, zero_diagonal, 0, ELEMENT, REGULAR, C_DBL},
    {"shift_diagonal", MATRICES, shift_diagonal, C + 1, ELEMENT, REGULAR, C_DBL},
    {"set_diagonal", MATRICES, set_diagonal, V, ELEMENT, REGULAR, C_DBL},
    {"add_diagonal", MATRICES, add_diagonal, C + V, ELEMENT, REGULAR, C_DBL},
    {"scale_rows", MATRICES, scale_rows, C *V, ELEMENT, REGULAR, C_DBL},
    {"scale_cols", MATRICES, scale_cols, C *V, ELEMENT, REGULAR, C_DBL},
    {"dgemm", MATRICES, dgemm, A *B, PRODUCT, REGULAR, C_DBL},
    {"dgemm_transposed", MATRICES, dgemm_transposed, A *B, PRODUCT, REGULAR, C_DBL},
    {"int_add", MATRICES, add, 3 * A + B, ELEMENT, REGULAR, C_INT},
    {"int_dot", MATRICES, idot, A *B, SUM, REGULAR, C_INT},
    {"float_add", MATRICES, add, 3 * A + B, ELEMENT, REGULAR, C_FLOAT},
    {"complex_add", MATRICES, add, 3 * A + B, ELEMENT, REGULAR, C_DCPL},
    {"complex_scale", MATRICES, scale, -C, ELEMENT, REGULAR, C_DCPL},
    {"complex_dot", MATRICES, zdot, A *B, SUM, REGULAR, C_DCPL},
    {"sgemm", MATRICES, sgemm, A *B, PRODUCT, REGULAR, C_FLOAT},
    {"zgemm", MATRICES, zgemm, A *B, PRODUCT, REGULAR, C_DCPL},
    {"step_max", MATRICES, step_max, -1.0 * B / C, RESULT, REGULAR, C_DBL},
    {"get_diag", MATRICES, get_diag, C, RESULT, REGULAR, C_DBL},
    {"lu_solve", MATRICES, lu_solve, C, SOLUTION, REGULAR, C_DBL},
    {"llt_solve", MATRICES, llt_solve, C, SOLUTION, REGULAR, C_DBL},
    {"copy_to_mirrored", MATRICES, copy, A, ELEMENT, MIRRORED, C_DBL},
    {"merge_mirrored", MATRICES, merge, C, MERGED, MIRRORED, C_DBL},
    {"patch_enum", VECTORS, enumerate, 3, ELEMENT, REGULAR, C_DBL},
    {"scan_add", VECTORS, scan_add, A, ELEMENT, REGULAR, C_DBL},
    {"scan_copy", VECTORS, scan_copy, A, ELEMENT, REGULAR, C_DBL},
    {"pack", VECTORS, pack, A, ELEMENT, REGULAR, C_DBL},
    {"unpack", VECTORS, unpack, A, ELEMENT, REGULAR, C_DBL},
    {"update_ghosts", WHOLE, update_ghosts, C, GHOST_CELL, GHOSTS, C_DBL},
    {"update_ghost_dir", MATRICES, update_ghost_dir, C, GHOST_CELL, GHOSTS, C_DBL},
    {"zero_patch", MATRIX_PATCHES, zero_patch, 0, ELEMENT, REGULAR, C_DBL},
    {"fill_patch", PATCHES, fill_patch, 3, ELEMENT, REGULAR, C_DBL},
    {"scale_patch", MATRIX_PATCHES, scale_patch, -C, ELEMENT, REGULAR, C_DBL},
    {"add_constant_patch", MATRIX_PATCHES, add_constant_patch, C + 1, ELEMENT, REGULAR, C_DBL},
    {"abs_value_patch", MATRIX_PATCHES, abs_patch, -C, ELEMENT, REGULAR, C_DBL},
    {"copy_patch", PATCHES, copy_patch, A, ELEMENT, REGULAR, C_DBL},
    {"copy_patch_transposed", "block.*", transposed_patch, A, ELEMENT, REGULAR, C_DBL},
    {"matmul_patch", "block.*", matmul_patch, A *B, PRODUCT, REGULAR, C_DBL},
    {"add_patch", PATCHES, add_patch, 3 * A + B, ELEMENT, REGULAR, C_DBL},
    {"elem_multiply_patch", MATRIX_PATCHES, multiply_patch, A *B, ELEMENT, REGULAR, C_DBL},
    {"dot_patch", PATCHES, dot_patch, A *B, SUM, REGULAR, C_DBL},
    {"fortran.ga_zero", "matrix.small", f_zero, 0, ELEMENT, REGULAR, C_DBL},
    {"fortran.ga_scale", "matrix.small", f_scale, -C, ELEMENT, REGULAR, C_DBL},
    {"fortran.ga_copy", "matrix.small", f_copy, A, ELEMENT, REGULAR, C_DBL},
    {"fortran.ga_add", "matrix.small", f_add, 3 * A + B, ELEMENT, REGULAR, C_DBL},
    {"fortran.ga_ddot", "matrix.small", f_dot, A *B, SUM, REGULAR, C_DBL},
    {"fortran.nga_fill_patch", "2d.small", f_fill_patch, 3, ELEMENT, REGULAR, C_DBL},
    {"fortran.nga_copy_patch", "2d.small", f_copy_patch, A, ELEMENT, REGULAR, C_DBL},
};

static void visit_places(void *context) {
    operands *o = context;
    for (int i = 0; i < o->places; i++) {
        o->at = o->all_patches[i];
        o->call(o);
    }
}

/* Leaves the ghost cells alone, which GA_Fill would set too. */
static void fill_elements(int array, const shape *s, double value) {
    int lo[MOST_AXES] = {0}, hi[MOST_AXES];
    for (int axis = 0; axis < s->ndim; axis++) hi[axis] = s->dims[axis] - 1;
    NGA_Fill_patch(array, lo, hi, &value);
}

static double ghost_cell(int array, int ndim) {
    int held[MOST_AXES], ld[MOST_AXES];
    double *cells;
    long offset = 0;
    NGA_Access_ghosts(array, held, &cells, ld);
    for (int axis = 0; axis < ndim - 1; axis++) offset = (offset + 1) * held[axis + 1];
    double value = cells[offset];
    NGA_Release_ghosts(array);
    return value;
}

static double observe(operands *o, const operation *op, const shape *s) {
    DoubleComplex first;
    NGA_Get(o->c, o->at[2].lo, o->at[2].lo, &first, (int[MOST_AXES]){1, 1, 1});
    double element = load(op->type, &first, 0);
    switch (op->shows) {
    case PRODUCT: return element / s->extents[0];
    case MERGED: return element / GA_Cluster_nnodes();
    case RESULT: return o->result;
    case SUM: return o->result / (double)product(s->extents, s->ndim);
    case GHOST_CELL: return ghost_cell(o->c, s->ndim);
    default: return element;
    }
}

static void set_all(int array, int type, double value) {
    DoubleComplex element;
    store(type, &element, 0, value);
    GA_Fill(array, &element);
}

static int create_filled(const shape *s, int type, layout how, double value) {
    int array = create_array(s, type, how);
    set_all(array, type, value);
    return array;
}

static void time_operation(const operation *op, const shape *s) {
    if (BENCH_ON_DEBIAN && op->layout == MIRRORED) return; /* it crashes on one host */
    operands o = {.n = s->dims[0], .places = s->places > 1 ? PLACES : 1, .call = op->call};
    store(op->type, &one, 0, 1);
    store(op->type, &minus_one, 0, -1);
    store(op->type, &three, 0, 3);
    o.fa = o.a = create_filled(s, op->type, REGULAR, op->shows == SOLUTION ? 0 : A);
    if (op->shows == SOLUTION) GA_Shift_diagonal(o.a, &one);
    o.fb = o.b = create_filled(s, op->type, REGULAR, B);
    o.fc = o.c = create_filled(s, op->type, op->layout, C);
    o.v = create_filled(&(shape){.ndim = 1, .dims = {o.n}}, op->type, REGULAR, V);
    for (uint64_t i = 0; i < PLACES * OPERANDS; i++)
        o.all_patches[i / OPERANDS][i % OPERANDS] = random_patch(s, 1, false, i);
    double seconds = bench_measure_briefly(visit_places, &o, BENCH_ALL).seconds / o.places;

    set_all(o.c, op->type, op->shows == GHOST_CELL ? 0 : C);
    if (op->shows == GHOST_CELL) fill_elements(o.c, s, C);
    o.call(&o);
    bench_report(seconds, observe(&o, op, s) == op->expected, "%s.%s", op->name, s->name);
    GA_Destroy(o.a);
    GA_Destroy(o.b);
    GA_Destroy(o.c);
    GA_Destroy(o.v);
}

void time_operations(void) {
    for (const operation *op = OPERATIONS; op < OPERATIONS + BENCH_COUNT(OPERATIONS); op++)
        for (const shape *s = NULL; (s = next_shape(s, op->name, op->shapes));)
            time_operation(op, s);
}
