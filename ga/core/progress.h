/* Tells the program how far a long operation has come, if it asked with GAX_Set_progress. */
#ifndef GA_CORE_PROGRESS_H
#define GA_CORE_PROGRESS_H

#include "gax.h"

/* Set the first three, and leave the last at zero. */
typedef struct {
    const char *task, *subject;
    int64_t total;
    int percent; /* reported so far */
} progress;

void progress_listen(GAX_Progress *report, void *context);

/* This rank has done `done` of its `share`, in any unit. Small steps aren't reported. */
void progress_report(progress *p, int64_t done, int64_t share);

static inline void progress_complete(progress *p) { progress_report(p, 1, 1); }

#endif
