/* What one rank prints about itself. */
#include <stdio.h>

#include "ga/api/runtime.h"
#include "ga/core/tallies.h"
#include "ga/observe/profile.h"

GRT_STATUS api_print_stats(void) {
    static const char *const names[TALLY_KINDS] = {"get",      "put",     "accumulate",
                                                   "gather",   "scatter", "scatter-acc",
                                                   "read-inc", "create",  "destroy"};
    tally totals[TALLY_KINDS];
    GRT_TRY(library_check_running());
    tally_totals(totals);
    printf("\n GA Statistics for process %d\n %-12s %14s %18s %18s\n", grt_job.rank, "operation",
           "calls", "bytes", "bytes off node");
    for (int kind = 0; kind < TALLY_KINDS; kind++)
        printf(" %-12s %14lld %18lld %18lld\n", names[kind], (long long)totals[kind].calls,
               (long long)totals[kind].bytes, (long long)totals[kind].bytes_off_node);
    printf(" Max memory consumed for GA by this process: %lld bytes\n",
           (long long)array_memory.peak);
    fflush(stdout);
    return 0;
}

static void print_blocks(face f, const array *a) {
    box whole = layout_whole(&a->layout);
    piece_walk walk;
    for (pieces_begin(&walk, &a->layout, &whole); pieces_next(&walk);)
        if (walk.piece.rank != NO_OWNER)
            printf("    %s on rank %d\n", face_box_text(f, &walk.piece.box).text, walk.piece.rank);
}

GRT_STATUS api_summarize(face f, bool verbose) {
    int listed = 0;
    GRT_TRY(library_check_running());
    printf("\n Summary of allocated global arrays\n");
    for (array *a = array_after(NULL); a; a = array_after(a)) {
        if (!a->segment) continue;
        box whole = layout_whole(&a->layout);
        printf("  array %d: \"%s\", %s of %s, %s on this rank, handle %d", listed++, a->name,
               face_shape_text(f, &whole).text, a->type.name,
               grt_describe_size((double)a->segment->bytes).text, a->handle);
        if (grt_job.settings.profile) {
            figures used = profile_of(a)->figures;
            printf("; %lld calls moved %s", (long long)used.calls,
                   grt_describe_size((double)used.bytes).text);
        }
        putchar('\n');
        if (verbose) print_blocks(f, a);
    }
    if (!listed) puts("  No active global arrays");
    printf("  In all: %s now, and %s at most\n", grt_describe_size((double)array_memory.used).text,
           grt_describe_size((double)array_memory.peak).text);
    fflush(stdout);
    return 0;
}
