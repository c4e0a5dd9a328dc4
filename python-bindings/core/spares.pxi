# Arrays that have died on every rank, kept so that a chain of operators takes no fresh pages.
# All ranks make the same changes to the list, in the same order.

cdef enum:
    MOST_SPARES = 16
    SPARE_LIFETIME = 256  # collective calls
    SPARE_BYTES = 64 << 20  # for each rank: what spares may add to a program's peak memory


@cython.final
@cython.freelist(8)
cdef class Spare:
    cdef int handle
    cdef int64_t bytes, died


@cython.final
cdef class Spares:
    cdef list waiting  # oldest first
    cdef dict splits  # by handle: the `split` that gives an array's layout, if there is one
    cdef int64_t calls, allowance

    def __init__(self, int ranks):
        self.waiting = []
        self.splits = {}
        self.allowance = <int64_t>SPARE_BYTES * ranks

    cdef int add(self, int handle) except -1:
        cdef GAX_Array_info info
        cdef Spare spare = Spare.__new__(Spare)
        check(GAX_Inquire(handle, &info))
        spare.handle, spare.bytes, spare.died = handle, info.element_bytes, self.calls
        for d in range(info.ndim):
            spare.bytes *= info.dims[d]
        self.waiting.append(spare)
        return 0

    cdef bint fits(self, int g, tuple shape, int code, Handle like, int split) except -1:
        cdef GAX_Array_info info, model
        cdef int same, d
        check(GAX_Inquire(g, &info))
        if info.type != code or info.ndim != len(shape):
            return False
        for d in range(info.ndim):
            if info.dims[d] != shape[d]:
                return False
        if like is None:
            return self.splits.get(g) == split
        check(GAX_Inquire(like.live(), &model))
        check(GAX_Same_layout(g, like._handle, &same))
        return same and not memcmp(info.ghosts, model.ghosts, info.ndim * sizeof(int64_t))

    cdef int take(self, tuple shape, int code, Handle like, int split) except? 0:
        """The newest that fits, which may still be in the cache; or 0."""
        cdef Py_ssize_t at
        for at in reversed(range(len(self.waiting))):
            if self.fits((<Spare>self.waiting[at]).handle, shape, code, like, split):
                return (<Spare>self.waiting.pop(at)).handle
        return 0

    cdef int64_t total(self) noexcept:
        cdef int64_t bytes = 0
        for spare in self.waiting:
            bytes += (<Spare>spare).bytes
        return bytes

    cdef int64_t kept_beside(self, bytes) except -1:
        """How much may stay when so many bytes are about to be taken, or any number."""
        return self.allowance if bytes is None else max(self.allowance, self.total() - bytes)

    cdef list surplus(self, int64_t kept):
        """Gives up the oldest, until no more than `kept` bytes are left; for 0, all."""
        cdef list handles = []
        while self.waiting and (not kept or self.total() > kept):
            handles.append((<Spare>self.waiting.pop(0)).handle)
        return handles

    cdef list stale(self):
        """Counts a call, and gives up those that the program seems to have no use for."""
        cdef list handles = []
        self.calls += 1
        while len(self.waiting) > MOST_SPARES or (
                self.waiting and (<Spare>self.waiting[0]).died < self.calls - SPARE_LIFETIME):
            handles.append((<Spare>self.waiting.pop(0)).handle)
        return handles
