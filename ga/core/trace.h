/* GA_TRACE: a timeline of all calls in Chrome's trace format, with a row for each rank. */
#ifndef GA_CORE_TRACE_H
#define GA_CORE_TRACE_H

#include "ga/core/observe.h"

/* Collective over the world. Rank 0 creates the file now, and fills it at the stop. */
int trace_start(const char *path);
void trace_stop(void);

void trace_record(const observed_call *call);

#endif
