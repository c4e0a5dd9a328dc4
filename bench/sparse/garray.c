#include <ga.h>
#include <gax.h>
#include <stdlib.h>

#include "sparse.h"
#include "timing.h"

static const matrix_input *input;
static int a, squared, x, y;

static void must(int status) {
    if (status) GA_Error(GAX_Error_message(), status);
}

static void open_vectors(const matrix_input *given) {
    int s;
    input = given;
    must(GAX_Sparse_create(GAX_WORLD, C_DBL, input->order, input->order, NULL, &s));
    must(GAX_Sparse_create_vector('N', s, 0, &x) || GAX_Sparse_create_vector('N', s, 0, &y));
    must(GAX_Sparse_destroy(s));
    for (int64_t i = input->first; i < input->first + input->own; i++)
        NGA_Put64(x, &i, &i, &(double){x_at(i)}, NULL);
}

static void destroy(int *s) {
    if (*s) must(GAX_Sparse_destroy(*s));
    *s = 0;
}

static void discard(void *unused) { (void)unused, destroy(&a); }
static void discard_square(void *unused) { (void)unused, destroy(&squared); }
static void multiply(void *unused) { (void)unused, NGA_Sprs_array_matvec_multiply(a, x, y); }
static void square(void *unused) { (void)unused, squared = NGA_Sprs_array_matmat_multiply(a, a); }
static void multiply_by_square(void *unused) {
    (void)unused, NGA_Sprs_array_matvec_multiply(squared, x, y);
}

static void assemble(void *by_entry) {
    const matrix_input *m = input;
    a = NGA_Sprs_array_create64(m->order, m->order, C_DBL);
    if (by_entry)
        for (int64_t i = 0; i < m->count; i++)
            for (int64_t at = m->rows[i]; at < m->rows[i + 1]; at++)
                NGA_Sprs_array_add_element64(a, m->first + i, m->columns[at], &m->values[at]);
    else if (m->form == BY_ROWS)
        must(GAX_Sparse_add_rows(a, m->first, m->count, m->rows, m->columns, m->values));
    else if (m->form == BY_COORDINATES)
        must(GAX_Sparse_add(a, m->count, m->rows, m->columns, m->values));
    else
        for (int64_t e = 0; e < m->count; e++) {
            double values[MOST_UNKNOWNS * MOST_UNKNOWNS];
            const int64_t *unknowns = m->rows + e * m->unknowns;
            element_matrix(m, e, values);
            must(GAX_Sparse_add_block(a, m->unknowns, unknowns, m->unknowns, unknowns, values));
        }
    must(GAX_Sparse_assemble(a));
    multiply(NULL);
}

static void solve(void *unused) {
    (void)unused;
    GAX_Solver_options options = {
        .rtol = -1, .max_iterations = CG_ITERATIONS, .preconditioner = GAX_JACOBI};
    GAX_Solver_report report;
    GA_Zero(y);
    must(GAX_Cg(&(GAX_Operator){.array = a}, x, y, &options, &report));
    if (report.iterations != CG_ITERATIONS) GA_Error("CG stopped early", 1);
}

static void read_y(double own[]) {
    NGA_Get64(y, &input->first, &(int64_t){input->first + input->own - 1}, own, NULL);
}

static void close_all(void) {
    destroy(&a);
    destroy(&squared);
    GA_Destroy(x);
    GA_Destroy(y);
}

const library garray = {"",       open_vectors,   discard, assemble,           multiply,
                        solve,    discard_square, square,  multiply_by_square, read_y,
                        close_all};

void garray_count_entries(int inside[], int outside[]) {
    GAX_Sparse_info info;
    must(GAX_Sparse_inquire(a, &info));
    int64_t *rows = bench_alloc(info.own_entries, sizeof *rows),
            *columns = bench_alloc(info.own_entries, sizeof *columns);
    double *values = bench_alloc(info.own_entries, sizeof *values);
    must(GAX_Sparse_own_entries(a, rows, columns, values));
    for (int64_t k = 0; k < info.own_entries; k++)
        (columns[k] >= input->first && columns[k] < input->first + input->own
             ? inside
             : outside)[rows[k] - input->first]++;
    free(rows);
    free(columns);
    free(values);
}
