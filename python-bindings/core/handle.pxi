# An array's handle, with everything one-sided that is worth compiling.

cdef enum:
    SHORT_BYTES = 16384  # a copy on this node takes less time than a change of threads

cdef extern from "numpy/arrayobject.h":
    object PyArray_Scalar(void *, cnp.dtype, PyObject *)
    object PyArray_NewFromDescr(type, cnp.dtype, int, cnp.npy_intp *, cnp.npy_intp *, void *, int,
                                PyObject *)


cdef inline cnp.ndarray new_array(cnp.dtype dtype, int ndim, cnp.npy_intp *shape,
                                  cnp.npy_intp *strides=NULL, void *data=NULL, int flags=0):
    Py_INCREF(dtype)  # NumPy takes this reference over
    return <cnp.ndarray>PyArray_NewFromDescr(cnp.ndarray, dtype, ndim, shape, strides, data, flags,
                                             NULL)


@cython.internal
cdef class Memory:
    """The base of views, which keeps their memory from being reused."""

    cdef GAX_Memory *retained

    def __dealloc__(self):
        GAX_Release(self.retained)


@cython.no_gc_clear
@cython.final
cdef class Request:
    """A nonblocking transfer. It keeps its buffer alive, and waits if it is dropped unfinished."""

    cdef GAX_Request request
    cdef object buffer, result
    cdef bint scalar

    def test(self):
        """Tell whether the transfer is complete, without waiting. One-sided."""
        cdef int complete
        if self.request.last:
            refuse_in_fork("complete a transfer with another node")
        check(GAX_Test(&self.request, &complete))
        return complete != 0

    def wait(self):
        """Wait, and return a get's data. After a write, its buffer is free. One-sided."""
        cdef int status
        if self.request.last:
            refuse_in_fork("complete a transfer with another node")
        with nogil:
            status = GAX_Wait(&self.request)
        check(status)
        self.request = GAX_Request(0, 0)
        self.buffer = None
        return self.result[()] if self.scalar else self.result

    def __dealloc__(self):
        if self.request.last and not forked:
            with nogil:
                GAX_Wait(&self.request)


cdef class Handle(Resource):
    """The compiled part of Array, which adds `_move_advanced` and `_put_array`."""

    cdef readonly tuple shape
    """The extents. Local."""
    cdef readonly cnp.dtype dtype
    """The type of the elements. Local."""
    cdef readonly int ndim
    """The number of axes. Local."""
    cdef int64_t dims[GA_MAX_DIM]
    cdef int64_t itemsize
    cdef int rank, typenum
    cdef bint spans_nodes
    cdef char *viewed_start  # the memory of the latest views
    cdef char *viewed_end

    def _attach(self, int handle):
        """Borrows an array of the C library, and returns the handle of its group."""
        cdef GAX_Array_info info
        cdef GAX_Group_info group
        check(GAX_Inquire(handle, &info))
        check(GAX_Inquire_group(info.group, &group))
        self._handle = handle
        self.ndim = info.ndim
        self.dims = info.dims
        self.shape = tuple_of(info.dims, info.ndim)
        self.itemsize = info.element_bytes
        self.dtype = dtype_of(info.type, info.element_bytes)
        self.typenum = self.dtype.num
        self.rank = group.rank
        self.spans_nodes = group.nodes > 1
        return info.group

    cdef inline int live(self) except 0:
        if not self._handle:
            raise ValueError("the array is closed")
        return self._handle

    @property
    def handle(self):
        """The integer by which C and Fortran know the array. Local."""
        return self.live()

    # ---- transfers ----

    cdef inline int move(self, Verb verb, Selection *s, const void *alpha,
                         GAX_Request *request) except -1:
        cdef int g = self.live(), status
        if not s.size:
            return 0
        if not self.spans_nodes and s.size * self.itemsize < SHORT_BYTES:
            return check(transfer(verb, g, s, alpha, request))
        with nogil:
            status = transfer(verb, g, s, alpha, request)
        return check(status)

    cdef inline int move_element(self, Verb verb, Selection *s, void *element) except -1:
        s.data = <char *>element
        memset(s.strides, 0, sizeof(s.strides))
        return self.move(verb, s, NULL, NULL)

    cdef inline bint aliases(self, cnp.ndarray buffer) noexcept:
        return self.viewed_start <= cnp.PyArray_BYTES(buffer) < self.viewed_end

    cpdef cnp.ndarray _convert(self, value, Verb verb):
        """A value to be written, in the array's type and in memory apart from the array's."""
        if cnp.PyArray_CheckExact(value) and cnp.PyArray_DESCR(value) == <void *>self.dtype:
            if cnp.PyArray_ISALIGNED(value) and not self.aliases(value):
                return value
        elif verb == ACC:
            if not isinstance(value, (int, float, complex)):
                value = np.asarray(value)
            if not np.can_cast(np.result_type(self.dtype, value), self.dtype, "same_kind"):
                raise TypeError(f"cannot add {np.result_type(value)} to an array of {self.dtype} "
                                f"with casting rule 'same_kind'")
        if not cnp.PyArray_IsAnyScalar(value):
            return np.array(value, self.dtype)
        converted = new_array(self.dtype, 0, NULL)
        converted[...] = value
        return converted

    cdef cnp.ndarray factor(self, alpha):
        if alpha is None:
            return None
        converted = self._convert(alpha, ACC)
        if cnp.PyArray_NDIM(converted):
            raise TypeError("alpha must be a scalar")
        return converted

    cdef object read(self, index, out, Request request):
        cdef Selection s
        cdef long double element[2]
        if not select(&s, self.ndim, self.dims, index):
            return self._move_advanced(GET, index, out, None)
        if s.scalar and out is None and request is None and self.typenum != cnp.NPY_VOID:
            self.move_element(GET, &s, element)
            return PyArray_Scalar(element, self.dtype, NULL)
        if out is None:
            buffer = new_array(self.dtype, s.ndim, s.shape)
        else:
            check_output(out, shape_of(&s), self.dtype)
            if self.aliases(out):
                out[...] = self.read(index, None, None)
                return out
            buffer = <cnp.ndarray>out
        bind(&s, self.ndim, buffer)
        if request is None:
            self.move(GET, &s, NULL, NULL)
            return buffer[()] if s.scalar and out is None else buffer
        self.move(GET, &s, NULL, &request.request)
        request.scalar = s.scalar and out is None
        return buffer

    cdef int write(self, Verb verb, index, value, alpha, Request request) except -1:
        cdef Selection s
        cdef double number
        if not select(&s, self.ndim, self.dims, index):
            self._move_advanced(verb, index, value, alpha)
            return 0
        if s.scalar and type(value) is float and self.typenum == cnp.NPY_DOUBLE and alpha is None:
            number = value
            return self.move_element(verb, &s, &number)
        if isinstance(value, Handle):
            self._put_array(verb, index, value, alpha)
            return 0
        buffer = self._convert(value, verb)
        if s.scalar and cnp.PyArray_NDIM(buffer):  # NumPy has rules of its own for one element
            buffer = new_array(self.dtype, 0, NULL)
            buffer[()] = value
        bind(&s, self.ndim, buffer)
        scale = self.factor(alpha)
        if request is None:
            return self.move(verb, &s, data_of(scale), NULL)
        request.buffer = buffer
        return self.move(verb, &s, data_of(scale), &request.request)

    def __getitem__(self, index):
        return self.read(index, None, None)

    def __setitem__(self, index, value):
        self.write(PUT, index, value, None, None)

    def __delitem__(self, index):
        raise ValueError("cannot delete array elements")

    def get(self, index=..., out=None):
        """Return `a[index]`, in `out` if given, which has its shape and type. One-sided."""
        return self.read(index, out, None)

    def put(self, index, value):
        """Do `a[index] = value`. Other ranks see it after a fence or a sync. One-sided."""
        self.write(PUT, index, value, None, None)

    def acc(self, index, value, alpha=None):
        """Add `alpha * value` to `a[index]`, atomically for each element. One-sided.

        An element that is listed twice is added to twice, as by `np.add.at`.
        """
        self.write(ACC, index, value, alpha, None)

    def nbget(self, index=..., out=None):
        """Start a `get`. The request's `wait` returns the data. One-sided."""
        cdef Request request = Request.__new__(Request)
        request.result = self.read(index, out, request)
        return request

    def nbput(self, index, value):
        """Start a `put`. Leave `value` unchanged until the request is complete. One-sided."""
        cdef Request request = Request.__new__(Request)
        self.write(PUT, index, value, None, request)
        return request

    def nbacc(self, index, value, alpha=None):
        """Start an `acc`. Leave `value` unchanged until the request is complete. One-sided."""
        cdef Request request = Request.__new__(Request)
        self.write(ACC, index, value, alpha, request)
        return request

    cdef int select_element(self, Selection *s, index) except -1:
        if not select(s, self.ndim, self.dims, index) or s.ndim:
            raise IndexError(f"one element is needed here, so {self.ndim} integers")
        return 0

    def read_inc(self, index, increment=1):
        """Add to one integer of 32 or 64 bits atomically, and return its old value. One-sided."""
        cdef Selection s
        cdef int64_t old, step = PyNumber_AsSsize_t(increment, OverflowError)
        cdef int g = self.live(), status
        self.select_element(&s, index)
        if self.spans_nodes:
            with nogil:
                status = GAX_Read_inc(g, s.lo, step, &old)
        else:
            status = GAX_Read_inc(g, s.lo, step, &old)
        check(status)
        if old < 0 and cnp.PyTypeNum_ISUNSIGNED(self.typenum):
            return old + (<object>1 << 8 * self.itemsize)
        return old

    def _move_listed(self, Verb verb, pattern, int64_t[:, ::1] points, buffer, alpha):
        """Moves `buffer[i]` to or from `pattern`, with its integers replaced by `points[i]`."""
        cdef Selection s
        cdef int64_t count = points.shape[0], i, stride
        cdef int g = self.live(), status, axis
        scale = self.factor(alpha)
        cdef void *scaled = data_of(scale)
        select(&s, self.ndim, self.dims, pattern)
        if s.size == 1:
            buffer = np.ascontiguousarray(buffer)
            for axis in range(self.ndim):
                for i in range(count if s.place[axis] >= 0 else 0):
                    points[i, axis] = s.lo[axis]
        bind(&s, self.ndim, buffer[0, ...])
        stride = buffer.strides[0]
        with nogil:
            if s.size == 1:
                status = transfer_points(verb, g, count, &points[0, 0], s.data, scaled)
            else:
                status = transfer_patches(verb, g, self.ndim, &s, count, &points[0, 0], stride,
                                          scaled)
        check(status)

    # ---- the layout ----

    def owner(self, index):
        """Return the rank, in the array's group, that holds an element. Local."""
        cdef Selection s
        cdef int rank
        self.select_element(&s, index)
        check(GAX_Locate(self.live(), s.lo, &rank))
        return rank

    def _inquire(self):
        """The name, the ghost widths, the blocks on each axis, and whether they are dealt."""
        cdef GAX_Array_info info
        check(GAX_Inquire(self.live(), &info))
        return (info.name.decode(errors="replace"), tuple_of(info.ghosts, info.ndim),
                tuple_of(info.nblock, info.ndim), info.dealt != 0)

    def _starts(self, int axis):
        starts = np.empty(self._inquire()[2][axis], np.int64)
        check(GAX_Inquire_cuts(self.live(), axis, <int64_t *>data_of(starts)))
        return starts

    def _same_layout(self, Handle other not None):
        cdef int same
        check(GAX_Same_layout(self.live(), other.live(), &same))
        return same != 0

    def _blocks(self, bint with_ghosts=False):
        """This rank's blocks that aren't empty, each as its slices and a view."""
        cdef GAX_Array_info info
        cdef int64_t count
        cdef Memory memory = Memory.__new__(Memory)
        check(GAX_Inquire(self.live(), &info))
        check(GAX_Retain(self._handle, &memory.retained))
        check(GAX_List_blocks(self._handle, self.rank, 0, NULL, &count))
        room = PyBytes_FromStringAndSize(NULL, count * sizeof(GAX_Block))
        cdef GAX_Block *blocks = <GAX_Block *>PyBytes_AS_STRING(room)
        check(GAX_List_blocks(self._handle, self.rank, count, blocks, &count))
        self.viewed_start = self.viewed_end = NULL
        return [self.view(&blocks[i], &info, with_ghosts, memory) for i in range(count)]

    cdef tuple view(self, GAX_Block *block, GAX_Array_info *info, bint with_ghosts, Memory memory):
        cdef cnp.npy_intp shape[GA_MAX_DIM]
        cdef char *data = <char *>block.data
        cdef int64_t before = 0, after = self.itemsize
        cdef int d
        for d in range(self.ndim):
            shape[d] = block.hi[d] + 1 - block.lo[d] + 2 * info.ghosts[d] * with_ghosts
            before += info.ghosts[d] * block.strides[d]
            after += (block.hi[d] - block.lo[d] + info.ghosts[d]) * block.strides[d]
        if not self.viewed_start or data - before < self.viewed_start:
            self.viewed_start = data - before
        if data + after > self.viewed_end:
            self.viewed_end = data + after
        values = new_array(self.dtype, self.ndim, shape, <cnp.npy_intp *>block.strides,
                           data - before * with_ghosts,
                           0 if info.read_only else cnp.NPY_ARRAY_WRITEABLE)
        cnp.set_array_base(values, memory)
        return tuple([slice(block.lo[d], block.hi[d] + 1) for d in range(self.ndim)]), values


cpdef check_output(out, tuple shape, dtype):
    if not cnp.PyArray_Check(out) or out.dtype != dtype:
        raise TypeError(f"out must be a NumPy array of {dtype}")
    if out.shape != shape:
        raise ValueError(f"out has the shape {out.shape}, but the selection has {shape}")
    if not cnp.PyArray_ISWRITEABLE(out):
        raise ValueError("output array is read-only")
