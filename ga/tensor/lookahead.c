#include "ga/tensor/lookahead.h"

GRT_WIDE static void add_runs(lookahead *ahead, const nest *runs, const char *data, int64_t bytes) {
    int64_t counter[MAX_LOOPS] = {0}, offset[TENSORS] = {0};
    do lookahead_add_run(ahead, data + offset[0], bytes);
    while (nest_advance(runs, 0, counter, offset));
}

void lookahead_add(lookahead *ahead, const nest *tile, int tensor, const char *data, int64_t size) {
    int order[MAX_LOOPS], loops = nest_storage_order(tile, tensor, order);
    int64_t bytes = size;
    nest runs;
    runs.count = 0;
    for (int i = 0; i < loops; i++) {
        const nest_loop *loop = &tile->loop[order[i]];
        if (loop->stride[tensor] * size == bytes)
            bytes *= loop->extent;
        else if (loop->stride[tensor] && loop->extent > 1)
            runs.loop[runs.count++] = (nest_loop){loop->extent, {loop->stride[tensor] * size}, 0};
    }
    if (bytes >= GRT_CACHE_LINE / 2) add_runs(ahead, &runs, data, bytes);
}
