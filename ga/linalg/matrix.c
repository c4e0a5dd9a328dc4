#include "ga/linalg/matrix.h"

#include "ga/core/absent.h"
#include "ga/tensor/numbers.h"

matrix matrix_of(const array *a, face f) {
    bool vector = a->layout.ndim == 1;
    return (matrix){.array = a,
                    .extent = {a->layout.axis[0].extent, vector ? 1 : a->layout.axis[1].extent},
                    .axis = {0, vector ? NO_AXIS : 1},
                    .face = f};
}

matrix matrix_transposed(matrix m) {
    matrix turned = m;
    for (int side = ROWS; side <= COLUMNS; side++) {
        turned.extent[side] = m.extent[!side];
        turned.axis[side] = m.axis[!side];
    }
    return turned;
}

tile matrix_whole(const matrix *m) { return (tile){.hi = {m->extent[ROWS], m->extent[COLUMNS]}}; }

grt_type matrix_type(const matrix *m) {
    grt_type type = m->array->type.number;
    if (!m->imaginary) return type;
    return type == GRT_FLOAT ? GRT_COMPLEX_FLOAT : GRT_COMPLEX_DOUBLE;
}

box matrix_patch(const matrix *m, const tile *t) {
    box patch = {.ndim = m->array->layout.ndim};
    for (int d = 0; d < patch.ndim; d++) {
        patch.lo[d] = m->origin[d];
        patch.hi[d] = m->origin[d] + 1;
    }
    for (int side = ROWS; side <= COLUMNS; side++) {
        int d = m->axis[side];
        if (d == NO_AXIS) continue;
        patch.lo[d] = m->origin[d] + t->lo[side];
        patch.hi[d] = m->origin[d] + t->hi[side];
    }
    if (!tile_area(t)) patch.hi[0] = patch.lo[0];
    return patch;
}

tile matrix_tile(const matrix *m, const box *patch) {
    tile t = {.hi = {1, 1}};
    for (int side = ROWS; side <= COLUMNS; side++) {
        int d = m->axis[side];
        if (d == NO_AXIS) continue;
        t.lo[side] = patch->lo[d] - m->origin[d];
        t.hi[side] = patch->hi[d] - m->origin[d];
    }
    return t;
}

void matrix_transfer(const matrix *m, grt_verb verb, unsigned flags, const tile *t, void *data,
                     const int64_t stride[2], grt_request *request) {
    if (!tile_area(t)) return;
    box patch = matrix_patch(m, t);
    int64_t size = grt_types[matrix_type(m)].size;
    buffer local = {.data = data, .stride = {size}};
    for (int side = ROWS; side <= COLUMNS; side++)
        if (m->axis[side] != NO_AXIS) local.stride[m->axis[side]] = stride[side] * size;
    transfer how = {.verb = verb, .flags = flags};
    transfer_start(m->array, &how, &patch, &local, request);
    if (!m->imaginary) return;
    local.data += size / 2;
    transfer_start(m->imaginary, &how, &patch, &local, request);
}

void matrix_move(const matrix *m, grt_verb verb, const tile *t, void *data, int64_t ld) {
    grt_request request = {0};
    matrix_transfer(m, verb, GRT_BLOCKING, t, data, (int64_t[]){1, ld}, &request);
    grt_wait(request);
}

static box whole_patch(const matrix *m) {
    tile whole = matrix_whole(m);
    return matrix_patch(m, &whole);
}

bool matrices_overlap(const matrix *a, const matrix *b) {
    if (!a->array || !b->array || a->array->segment != b->array->segment) return false;
    if (a->array != b->array) return true; /* an overlay */
    box mine = whole_patch(a), theirs = whole_patch(b);
    return box_clip(&mine, &theirs);
}

/* A shape for the matrix, in the order in which the caller writes its array's axes. */
static face_text shape_text(const matrix *m, int64_t rows, int64_t columns) {
    box shape = {.ndim = 2, .hi = {rows, columns}};
    if (m->array->layout.ndim == 1) {
        bool column = m->axis[COLUMNS] == NO_AXIS;
        if ((column ? columns : rows) == 1) shape = (box){.ndim = 1, .hi = {rows * columns}};
        return face_shape_text(FORTRAN_FACE, &shape);
    }
    if (matrix_by_rows(m)) shape = (box){.ndim = 2, .hi = {columns, rows}};
    return face_shape_text(m->face, &shape);
}

static face_text own_shape_text(const matrix *m) {
    return shape_text(m, m->extent[ROWS], m->extent[COLUMNS]);
}

GRT_STATUS matrix_check_shape(const matrix *m, int64_t rows, int64_t columns) {
    if (!m->array || (m->extent[ROWS] == rows && m->extent[COLUMNS] == columns)) return 0;
    return ARRAY_FAIL(m->array, ARMCIX_ERR_ARGUMENT, "its shape is %s, but must be %s",
                      own_shape_text(m).text, shape_text(m, rows, columns).text);
}

GRT_STATUS matrix_check_square(const matrix *m) {
    if (m->extent[ROWS] == m->extent[COLUMNS]) return 0;
    return ARRAY_FAIL(m->array, ARMCIX_ERR_ARGUMENT, "its shape is %s, but must be square",
                      own_shape_text(m).text);
}

static GRT_STATUS check_operands(const participants *ranks, const matrix_list *operands) {
    const array *model = NULL;
    for (int i = 0; i < operands->count; i++) {
        const array *a = operands->each[i]->array;
        if (!a) continue;
        if (!model) model = a;
        int status = check_number_type(&a->type, &model->type, model->name, false);
        if (status) array_blame(a);
        GRT_TRY(status);
        if (i < operands->inputs) continue;
        tile whole = matrix_whole(operands->each[i]);
        box patch = matrix_patch(operands->each[i], &whole);
        GRT_TRY(patch_check_writable(a, C64_FACE, &patch, NULL));
        GRT_TRY(participants_check_output(ranks, a));
        for (int j = operands->inputs; j < i; j++)
            if (matrices_overlap(operands->each[i], operands->each[j]))
                return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "it is given for two results");
    }
    return 0;
}

GRT_STATUS participants_find(participants *ranks, const matrix_list *operands, int status) {
    const array *arrays[MOST_MATRICES];
    for (int i = 0; i < operands->count; i++) arrays[i] = operands->each[i]->array;
    *ranks = participants_of(arrays, operands->inputs, operands->count);
    return status || !ranks->callers ? status : check_operands(ranks, operands);
}

GRT_STATUS participants_fail(const participants *ranks, int status) {
    collective call;
    return ranks->callers ? collective_begin(&call, ranks->callers, status) : status;
}

int64_t grid_rows(int64_t ranks, const int64_t extent[2]) {
    int64_t best = 1;
    double least = DBL_MAX;
    for (int64_t factor = 1; factor * factor <= ranks; factor++) {
        if (ranks % factor) continue;
        int64_t choices[] = {factor, ranks / factor};
        for (int i = 0; i < 2; i++) {
            double edges = (double)extent[ROWS] / (double)choices[i] +
                           (double)extent[COLUMNS] / (double)choices[!i];
            if (edges >= least) continue;
            least = edges;
            best = choices[i];
        }
    }
    return best;
}
