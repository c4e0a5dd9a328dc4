# gax-linalg.h. Arrays are handles, 0 for none; results that all ranks get go into NumPy arrays.

def solve(int a, int b, int x):
    cdef int status
    with nogil:
        status = GAX_Solve(b"N", a, b, x)
    check(status)


def cholesky(bint upper, int a, int factor):
    cdef char triangle = ord("U") if upper else ord("L")
    cdef int status
    with nogil:
        status = GAX_Cholesky(triangle, a, factor)
    check(status)


def inverse(int a, int result):
    cdef int status
    with nogil:
        status = GAX_Inverse(a, result)
    check(status)


def determinant(int a, cnp.ndarray result):
    cdef void *data = data_of(result)
    cdef int status
    with nogil:
        status = GAX_Determinant(a, data)
    check(status)


def log_determinant(int a, cnp.ndarray sign):
    cdef void *data = data_of(sign)
    cdef double logarithm
    cdef int status
    with nogil:
        status = GAX_Log_determinant(a, data, &logarithm)
    check(status)
    return logarithm


def eigh(bint upper, int a, int b, cnp.ndarray values, int vectors):
    cdef char triangle = ord("U") if upper else ord("L")
    cdef void *data = data_of(values)
    cdef int64_t count = len(values)
    cdef int status
    with nogil:
        status = GAX_Eigh(triangle, a, b, count, data, vectors)
    check(status)


def qr(int a, int q, int r):
    cdef int status
    with nogil:
        status = GAX_Qr(a, q, r)
    check(status)


def least_squares(int a, int b, int x, double cutoff):
    cdef int64_t rank
    cdef int status
    with nogil:
        status = GAX_Least_squares(a, b, x, cutoff, &rank)
    check(status)
    return rank


def svd(int a, int u, cnp.ndarray values, int vh):
    cdef void *data = data_of(values)
    cdef int status
    with nogil:
        status = GAX_Svd(a, u, data, vh)
    check(status)
