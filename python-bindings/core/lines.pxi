# What functions on whole lines and the sort need from C: a rank's block, sums of tables over the
# ranks, and the step of a counting sort.

def own_block(Handle a):
    """The slices and the values of this rank's block; None if it has several, or none.

    Unlike `local`, it leaves the array fit for reuse, so the values mustn't outlive the call.
    """
    cdef Handle root = a.root()
    cdef bint reusable = root.reusable
    cdef int64_t count
    a.live()
    a.list_blocks(0, NULL, &count)
    blocks = a._blocks() if count == 1 else ()
    root.reusable = reusable
    return blocks[0] if blocks else None


cdef void combine_tables(void *earlier, const void *later, void *context) noexcept with gil:
    cdef cnp.ndarray table
    ufunc, table = <tuple>context
    cdef cnp.npy_intp size = cnp.PyArray_SIZE(table)
    into = new_array(dtype_in(table), 1, &size, NULL, earlier, cnp.NPY_ARRAY_WRITEABLE)
    ufunc(into, new_array(dtype_in(table), 1, &size, NULL, <void *>later), out=into)


def combine_all(int group, cnp.ndarray table, ufunc):
    """Replaces each rank's contiguous table by the reduction of all."""
    cdef tuple context = (ufunc, table)
    cdef void *data = cnp.PyArray_DATA(table)
    cdef int64_t size = cnp.PyArray_NBYTES(table)
    cdef int status
    with nogil:
        status = GAX_Combine_all(group, data, size, combine_tables, <void *>context)
    check(status)


ctypedef fused Label:
    cnp.uint8_t
    cnp.uint32_t


cdef inline void deal(const Label *labels, int64_t count, const char *values, int64_t stride,
                      size_t size, int64_t *places, char *to) noexcept nogil:
    cdef int64_t i, place
    for i in range(count):
        place = places[labels[i]]
        places[labels[i]] = place + 1
        memcpy(to + place * size, values + i * stride, size)


def grouped(const Label[::1] labels, cnp.ndarray values, cnp.ndarray counts):
    """A vector's values in the order of their labels, of which there are `counts`. It is stable."""
    cdef cnp.ndarray result = np.empty(len(values), dtype_in(values))
    cdef int64_t[::1] places = counts.cumsum() - counts
    cdef int64_t count = len(values), stride = cnp.PyArray_STRIDE(values, 0)
    cdef size_t size = cnp.PyArray_ITEMSIZE(values)
    cdef char *source = cnp.PyArray_BYTES(values)
    cdef char *to = cnp.PyArray_BYTES(result)
    with nogil:  # a constant size makes each copy one instruction
        if size == 8:
            deal(&labels[0], count, source, stride, 8, &places[0], to)
        elif size == 4:
            deal(&labels[0], count, source, stride, 4, &places[0], to)
        elif size == 2:
            deal(&labels[0], count, source, stride, 2, &places[0], to)
        elif size == 1:
            deal(&labels[0], count, source, stride, 1, &places[0], to)
        else:
            deal(&labels[0], count, source, stride, size, &places[0], to)
    return result
