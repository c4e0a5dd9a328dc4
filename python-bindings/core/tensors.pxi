# gax-tensors.h.

def contract(bytes formula, unsigned conjugate, cnp.ndarray scalars, a, b, Handle c):
    """`scalars` holds alpha and beta. The inputs are arrays of either kind, and `b` may be None."""
    cdef GAX_View views[3]
    cdef const char *text = formula
    cdef char *alpha = <char *>data_of(scalars)
    cdef char *beta = alpha + cnp.PyArray_ITEMSIZE(scalars)
    cdef GAX_View *second = NULL if b is None else &views[1]
    cdef int status
    view_of(a, &views[0])
    if second:
        view_of(b, second)
    view_of(c, &views[2])
    with nogil:
        status = GAX_Contract_views(text, conjugate, alpha, &views[0], second, beta, &views[2])
    check(status)


def create_for_contraction(bytes formula, int a, int b):
    cdef const char *text = formula
    cdef int handle, status
    with nogil:
        status = GAX_Create_for_contraction(text, a, b, NULL, &handle)
    check(status)
    return handle
