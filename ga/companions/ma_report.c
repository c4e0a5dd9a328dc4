/* What MA checks and prints, and the switches that govern it. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "armci/base/status.h"
#include "ga/companions/ma.h"

static const char *const REGION_NAMES[] = {"heap", "stack"};

bool ma_fail(const char *call, const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    grt_set_message("%s", message);
    if (ma.hard_fail && !ma.error_callback) grt_die(call);
    if (ma.error_print) grt_report(call);
    if (ma.hard_fail) ma.error_callback(message, 0);
    return false;
}

bool ma_verify(const char *call) {
    bool intact = true;
    for (int handle = 1; handle < ma.capacity; handle++)
        if (ma.blocks[handle].region != MA_UNUSED)
            intact &= ma_guards_intact(call, &ma.blocks[handle]);
    return intact;
}

Boolean MA_verify_allocator_stuff(void) { return ma_verify(__func__); }

static Boolean set_switch(bool *which, Boolean on) {
    bool former = *which;
    *which = on != 0;
    return former;
}

Boolean MA_set_auto_verify(Boolean on) { return set_switch(&ma.auto_verify, on); }
Boolean MA_set_error_print(Boolean on) { return set_switch(&ma.error_print, on); }
Boolean MA_set_hard_fail(Boolean on) { return set_switch(&ma.hard_fail, on); }
void MA_trace(Boolean on) { set_switch(&ma.trace, on); }
void MA_set_error_callback(void (*callback)()) { ma.error_callback = callback; }

void ma_trace_block(const char *call, const ma_block *block) {
    printf("%s: %s block '%s', handle %td: %" PRId64 " elements of type %s at %p\n", call,
           REGION_NAMES[block->region], block->name, block - ma.blocks,
           block->bytes >> block->type->size_shift, block->type->name, (void *)block->data);
}

void MA_summarize_allocated_blocks(void) {
    for (int handle = 1; handle < ma.capacity; handle++)
        if (ma.blocks[handle].region != MA_UNUSED) ma_trace_block("MA", &ma.blocks[handle]);
    printf("MA: live blocks: %" PRId64 " on the heap, %" PRId64 " on the stack\n",
           ma.usage[MA_HEAP].blocks, ma.usage[MA_STACK].blocks);
    fflush(stdout);
}

static void print_row(const char *title, int64_t heap, int64_t stack) {
    printf("  %-20s %14" PRId64 " %14" PRId64 "\n", title, heap, stack);
}

void MA_print_stats(Boolean with_calls) {
    const ma_usage *heap = &ma.usage[MA_HEAP], *stack = &ma.usage[MA_STACK];
    printf("%-22s %14s %14s\n", "MA usage", "heap", "stack");
    print_row("bytes reserved", ma.partition - ma.start, ma.end - ma.partition);
    print_row("bytes now", heap->bytes, stack->bytes);
    print_row("bytes at most", heap->peak_bytes, stack->peak_bytes);
    print_row("blocks now", heap->blocks, stack->blocks);
    print_row("blocks at most", heap->peak_blocks, stack->peak_blocks);
    if (with_calls) {
        print_row("allocations", heap->allocations, stack->allocations);
        print_row("releases", heap->allocations - heap->blocks, stack->allocations - stack->blocks);
    }
    fflush(stdout);
}
