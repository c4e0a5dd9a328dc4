/* The calls of gax-reductions.h. */
#include "ga/api/reductions.h"

int GAX_Reduce(int op, const GAX_View *to, const GAX_View *from, unsigned axes) {
    return OBSERVED(api_reduce_along(C64_FACE, op, to, from, NULL, axes));
}

int GAX_Reduce_deviations(const GAX_View *to, const GAX_View *from, const GAX_View *center,
                          unsigned axes) {
    return OBSERVED(api_reduce_along(C64_FACE, GAX_SUM_SQUARES, to, from, center, axes));
}

int GAX_Reduce_with(const GAX_Reduction *reduction, const GAX_View *to, int count,
                    const GAX_View from[], unsigned axes, const GAX_Apply_options *options) {
    return OBSERVED(api_reduce_with(reduction, to, count, from, axes, options));
}

int GAX_Scan(int op, const GAX_View *to, const GAX_View *from, int axis) {
    return OBSERVED(api_scan_along(C64_FACE, op, to, from, axis));
}
