# In `a * b + c` nothing but the interpreter's stack refers to the product, so the sum can take its
# memory. As in NumPy, one reference isn't proof enough: compiled code may pass on the only one that
# it has, as an array of objects does. So the interpreter itself must have called the operator.

import opcode

cdef extern from "execinfo.h" nogil:
    int backtrace(void **, int)

cdef extern from "dlfcn.h" nogil:
    ctypedef struct Dl_info:
        void *dli_fbase
        const char *dli_sname
    int dladdr(const void *, Dl_info *)

cdef extern from "Python.h":
    object PyNumber_Add(object, object)

cdef enum:
    LEAST_TAKEN_OVER = 1 << 20  # bytes for each rank; with fewer, the checks don't pay
    DEEPEST_CALLER = 12

cdef enum:
    FOREIGN, ON_THE_WAY, INTERPRETER

# From 3.14 on, the stack may borrow a variable's reference.
cdef bint STACK_COUNTS = sys.version_info < (3, 14)
cdef set OPERATORS = {code for name, code in opcode.opmap.items()
                      if name.startswith(("BINARY_", "INPLACE_"))
                      and name not in ("BINARY_SUBSCR", "BINARY_SLICE")}
cdef const char *EVALUATOR = "_PyEval_EvalFrameDefault"
cdef dict kinds_of_callers = {}  # by return address


cdef int kind_of_caller(void *address) except -1:
    cdef Dl_info caller, python, own
    if <size_t>address not in kinds_of_callers:
        kind = <int>FOREIGN
        if (dladdr(address, &caller) and dladdr(<void *>PyNumber_Add, &python)
                and dladdr(<void *>kind_of_caller, &own)
                and caller.dli_fbase in (python.dli_fbase, own.dli_fbase)):
            kind = <int>ON_THE_WAY
            if caller.dli_sname != NULL and strcmp(caller.dli_sname, EVALUATOR) == 0:
                kind = <int>INTERPRETER
        kinds_of_callers[<size_t>address] = kind
    return kinds_of_callers[<size_t>address]


cdef bint called_as_operator() except -1:
    cdef void *addresses[DEEPEST_CALLER]
    cdef int kind = FOREIGN, k
    for k in range(backtrace(addresses, DEEPEST_CALLER)):
        kind = kind_of_caller(addresses[k])
        if kind != ON_THE_WAY:
            break
    if kind != INTERPRETER:
        return False
    frame = sys._getframe(0)
    return frame.f_code.co_code[frame.f_lasti] in OPERATORS


cdef bint is_large_and_private(Handle a) except -1:
    """Whether nobody has seen its memory or its handle, and the package chose its layout."""
    return (a.base is None and a.count() * a.itemsize >= <int64_t>LEAST_TAKEN_OVER * a.team.size
            and a.reusable and a.graveyard is not None and not a._read_only
            and a.team.spares.splits.get(a._handle) is not None and a.__weakref__ is None)


cdef inline bint may_be_temporary(PyObject *operand) except -1:
    return (references(operand) == REFERENCES_OF_ONE and isinstance(<object>operand, Handle)
            and is_large_and_private(<Handle>operand))


def operator_for(ufunc, bint reflected, set plain, otherwise):
    """A method for a binary operator. Unless both types are `plain`, it calls `otherwise`."""
    name = getattr(ufunc, "__name__", None)

    def method(self, other):
        cdef unsigned temporaries = 0
        if ufunc is None:  # the trial below
            return min(references(<PyObject *>self), references(<PyObject *>other))
        if type(self) not in plain or type(other) not in plain:
            return otherwise(self, other)
        if may_be_temporary(<PyObject *>self):
            temporaries |= 1 << reflected
        if may_be_temporary(<PyObject *>other):
            temporaries |= 2 >> reflected
        if temporaries and not (STACK_COUNTS and called_as_operator()):
            temporaries = 0
        inputs = (other, self) if reflected else (self, other)
        return compute(name, ufunc, inputs, (None,), (), 0, 0, temporaries)

    return method


# What such a method sees of an operand with one reference: some versions of Cython add their own.
cdef object Trial = type("Trial", (), {"__add__": operator_for(None, False, set(), None)})
cdef Py_ssize_t REFERENCES_OF_ONE = Trial() + Trial()
