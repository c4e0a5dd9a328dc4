# gax-sparse.h. Arrays of both kinds are handles, 0 for none. Indices are contiguous int64 arrays.

cdef extern from "gax.h" nogil:
    ctypedef struct GAX_Sparse_info:
        int type, group, assembled
        int64_t rows, columns, entries, own_entries
    ctypedef struct GAX_Operator:
        int array
        int (*function)(int, int, void *) noexcept nogil
        void *context
    ctypedef struct GAX_Solver_options:
        double rtol, atol
        int64_t max_iterations
        int restart, largest, preconditioner, monitor_reads_x
        GAX_Operator m
        int (*monitor)(int64_t, double, void *) noexcept nogil
        void *monitor_context
    ctypedef struct GAX_Solver_report:
        int reason
        int64_t iterations
        double residual
    enum:
        GAX_JACOBI, GAX_BLOCK_ILU
        GAX_MM_SYMMETRIC, GAX_MM_SKEW, GAX_MM_HERMITIAN, GAX_MM_PATTERN, GAX_MM_DENSE
    int GAX_Sparse_create(int, int, int64_t, int64_t, const int64_t *, int *)
    int GAX_Sparse_add(int, int64_t, const int64_t *, const int64_t *, const void *)
    int GAX_Sparse_assemble(int)
    int GAX_Sparse_balance(int, int)
    int GAX_Sparse_copy(char, int, int *)
    int GAX_Sparse_from_dense(int, int *)
    int GAX_Sparse_to_dense(int, int *)
    int GAX_Sparse_destroy(int)
    int GAX_Sparse_inquire(int, GAX_Sparse_info *)
    int GAX_Sparse_distribution(int, int, int64_t *, int64_t *)
    int GAX_Sparse_own_entries(int, int64_t *, int64_t *, void *)
    int GAX_Sparse_create_vector(char, int, int64_t, int *)
    int GAX_Sparse_multiply(char, int, int, int)
    int GAX_Sparse_matmul(int, int, int *)
    int GAX_Sparse_diagonal(int, int *)
    int GAX_Sparse_read(int, const char *, int, int *, unsigned *)
    int GAX_Sparse_write(int, const char *, unsigned)
    int GAX_Cg(const GAX_Operator *, int, int, const GAX_Solver_options *, GAX_Solver_report *)
    int GAX_Bicgstab(const GAX_Operator *, int, int, const GAX_Solver_options *,
                     GAX_Solver_report *)
    int GAX_Gmres(const GAX_Operator *, int, int, const GAX_Solver_options *, GAX_Solver_report *)
    int GAX_Lobpcg(const GAX_Operator *, const GAX_Operator *, int, double *,
                   const GAX_Solver_options *, GAX_Solver_report *)

PRECONDITIONERS = {"jacobi": GAX_JACOBI, "ilu": GAX_BLOCK_ILU}
MARKET_FLAGS = {
    "general": 0, "symmetric": GAX_MM_SYMMETRIC, "skew-symmetric": GAX_MM_SKEW,
    "hermitian": GAX_MM_HERMITIAN, "pattern": GAX_MM_PATTERN, "array": GAX_MM_DENSE,
}


def sparse_create(int group, dtype, int64_t rows, int64_t columns, cnp.ndarray starts):
    cdef int code = code_of(dtype), status, s
    cdef int64_t *cuts = <int64_t *>data_of(starts)
    with nogil:
        status = GAX_Sparse_create(group, code, rows, columns, cuts, &s)
    check(status)
    return s


def sparse_add(int s, cnp.ndarray rows, cnp.ndarray columns, cnp.ndarray values):
    check(GAX_Sparse_add(s, len(values), <int64_t *>data_of(rows), <int64_t *>data_of(columns),
                         data_of(values)))


def sparse_assemble(int s):
    call(GAX_Sparse_assemble, s)


def sparse_destroy(int s):
    call(GAX_Sparse_destroy, s)


def sparse_balance(int s, int costs):
    cdef int status
    with nogil:
        status = GAX_Sparse_balance(s, costs)
    check(status)


cdef int derived(int (*function)(int, int *) noexcept nogil, int given) except? 0:
    cdef int status, made
    with nogil:
        status = function(given, &made)
    check(status)
    return made


def sparse_from_dense(int g):
    return derived(GAX_Sparse_from_dense, g)


def sparse_to_dense(int s):
    return derived(GAX_Sparse_to_dense, s)


def sparse_diagonal(int s):
    return derived(GAX_Sparse_diagonal, s)


def sparse_copy(const char *op, int s):
    cdef int status, made
    with nogil:
        status = GAX_Sparse_copy(op[0], s, &made)
    check(status)
    return made


def sparse_inquire(int s):
    """The group's handle, the dtype, the shape, and the entries on all ranks and on this one."""
    cdef GAX_Sparse_info info
    check(GAX_Sparse_inquire(s, &info))
    dtype = dtype_of(C_LONG if info.type in (C_LONGLONG, F_LOG) else info.type, 1)
    return info.group, dtype, (info.rows, info.columns), info.entries, info.own_entries


def sparse_rows(int s, int rank):
    cdef int64_t lo[2]
    cdef int64_t hi[2]
    check(GAX_Sparse_distribution(s, rank, lo, hi))
    return slice(lo[0], hi[0] + 1)


def sparse_own_entries(int s, cnp.ndarray rows, cnp.ndarray columns, cnp.ndarray values):
    check(GAX_Sparse_own_entries(s, <int64_t *>data_of(rows), <int64_t *>data_of(columns),
                                 data_of(values)))


def sparse_create_vector(const char *op, int s, int64_t columns):
    cdef int status, made
    with nogil:
        status = GAX_Sparse_create_vector(op[0], s, columns, &made)
    check(status)
    return made


def sparse_multiply(const char *op, int s, int x, int y):
    cdef int status
    with nogil:
        status = GAX_Sparse_multiply(op[0], s, x, y)
    check(status)


def sparse_matmul(int a, int b):
    cdef int status, made
    with nogil:
        status = GAX_Sparse_matmul(a, b, &made)
    check(status)
    return made


def sparse_read(int group, const char *path, dtype):
    cdef int code = 0 if dtype is None else code_of(dtype), status, s
    cdef unsigned flags
    with nogil:
        status = GAX_Sparse_read(group, path, code, &s, &flags)
    check(status)
    return s, flags


def sparse_write(int s, const char *path, unsigned flags):
    cdef int status
    with nogil:
        status = GAX_Sparse_write(s, path, flags)
    check(status)


# ---- solvers. A function of Python's must not raise; it gives True to end the solver. ----

cdef int call_operator(int x, int y, void *function) noexcept with gil:
    return GAX_ERR_STATE if (<object>function)(x, y) else 0


cdef int call_monitor(int64_t iteration, double residual, void *function) noexcept with gil:
    return bool((<object>function)(iteration, residual))


cdef GAX_Operator operator_of(given):
    if callable(given):
        return GAX_Operator(0, call_operator, <void *>given)
    return GAX_Operator(given, NULL, NULL)


def sparse_solve(str method, a, b, int x, cnp.ndarray values, *, m, int preconditioner, double rtol,
                 double atol, int64_t iterations, int restart, bint largest, monitor, bint reads_x):
    """`b` is the right-hand side, or for "lobpcg" the second operator. Gives the report."""
    cdef GAX_Operator first = operator_of(a), second = operator_of(b)
    cdef GAX_Solver_options options = GAX_Solver_options(
        rtol=rtol, atol=atol, max_iterations=iterations, restart=restart, largest=largest,
        preconditioner=preconditioner, monitor_reads_x=reads_x, m=operator_of(m), monitor=NULL,
        monitor_context=<void *>monitor)
    cdef GAX_Solver_report report
    cdef double *found = <double *>data_of(values)
    cdef int which = ("cg", "bicgstab", "gmres", "lobpcg").index(method), status
    if monitor is not None:
        options.monitor = call_monitor
    with nogil:
        if which == 0:
            status = GAX_Cg(&first, second.array, x, &options, &report)
        elif which == 1:
            status = GAX_Bicgstab(&first, second.array, x, &options, &report)
        elif which == 2:
            status = GAX_Gmres(&first, second.array, x, &options, &report)
        else:
            status = GAX_Lobpcg(&first, &second, x, found, &options, &report)
    check(status)
    return report.reason, report.iterations, report.residual
