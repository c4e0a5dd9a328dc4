/* MA for Fortran: macdecls.h describes the calls. */
#include "ga/companions/ma.h"

#include "ga/api/fortran/fortran.h"

static Logical allocate(const char *call, ma_region region, In type, In count, const char *name,
                        size_t length, Integer *handle, MA_AccessIndex *index) {
    if (!ma_allocate(call, region, *type, *count, name, length, handle, index)) return false;
    if (index) ++*index;
    return true;
}

EXPORT Logical ma_push_get_(In type, In count, const char *name, Integer *handle,
                            MA_AccessIndex *index, size_t length) {
    return allocate(__func__, MA_STACK, type, count, name, length, handle, index);
}

EXPORT Logical ma_push_stack_(In type, In count, const char *name, Integer *handle, size_t length) {
    return allocate(__func__, MA_STACK, type, count, name, length, handle, NULL);
}

EXPORT Logical ma_alloc_get_(In type, In count, const char *name, Integer *handle,
                             MA_AccessIndex *index, size_t length) {
    return allocate(__func__, MA_HEAP, type, count, name, length, handle, index);
}

EXPORT Logical ma_allocate_heap_(In type, In count, const char *name, Integer *handle,
                                 size_t length) {
    return allocate(__func__, MA_HEAP, type, count, name, length, handle, NULL);
}

EXPORT Logical ma_get_index_(In handle, MA_AccessIndex *index) {
    if (!MA_get_index(*handle, index)) return false;
    ++*index;
    return true;
}

EXPORT Logical ma_init_(In type, In stack, In heap) { return MA_init(*type, *stack, *heap); }
EXPORT Logical ma_initialized_(void) { return MA_initialized(); }

EXPORT Logical ma_pop_stack_(In handle) { return MA_pop_stack(*handle); }
EXPORT Logical ma_chop_stack_(In handle) { return MA_chop_stack(*handle); }
EXPORT Logical ma_free_heap_(In handle) { return MA_free_heap(*handle); }
EXPORT Logical ma_free_heap_piece_(In handle, In n) { return MA_free_heap_piece(*handle, *n); }

EXPORT Integer ma_inquire_avail_(In type) { return MA_inquire_avail(*type); }
EXPORT Integer ma_inquire_heap_(In type) { return MA_inquire_heap(*type); }
EXPORT Integer ma_inquire_stack_(In type) { return MA_inquire_stack(*type); }
EXPORT Integer ma_inquire_heap_check_stack_(In type) { return MA_inquire_heap_check_stack(*type); }
EXPORT Integer ma_inquire_stack_check_heap_(In type) { return MA_inquire_stack_check_heap(*type); }
EXPORT Integer ma_inquire_heap_no_partition_(In t) { return MA_inquire_heap_no_partition(*t); }
EXPORT Integer ma_inquire_stack_no_partition_(In t) { return MA_inquire_stack_no_partition(*t); }

EXPORT Integer ma_sizeof_(In from, In count, In to) { return MA_sizeof(*from, *count, *to); }
EXPORT Integer ma_sizeof_overhead_(In type) { return MA_sizeof_overhead(*type); }

EXPORT Logical ma_set_numalign_(In exponent) { return MA_set_numalign(*exponent); }
EXPORT Logical ma_get_numalign_(Integer *exponent) { return MA_get_numalign(exponent); }
EXPORT Logical ma_set_auto_verify_(In on) { return MA_set_auto_verify(*on); }
EXPORT Logical ma_set_error_print_(In on) { return MA_set_error_print(*on); }
EXPORT Logical ma_set_hard_fail_(In on) { return MA_set_hard_fail(*on); }
EXPORT Logical ma_verify_allocator_stuff_(void) { return MA_verify_allocator_stuff(); }

EXPORT void ma_trace_(In on) { MA_trace(*on); }
EXPORT void ma_print_stats_(In with_calls) { MA_print_stats(*with_calls); }
EXPORT void ma_summarize_allocated_blocks_(void) { MA_summarize_allocated_blocks(); }
