/* GA_TRACE: a timeline of all calls in Chrome's trace format, with a row for each rank. */
#ifndef GA_OBSERVE_TRACE_H
#define GA_OBSERVE_TRACE_H

#include "ga/observe/observe.h"

/* Collective over the world. Rank 0 creates the file now, and fills it at the stop. */
GRT_STATUS trace_start(const char *path);
void trace_stop(void);

void trace_record(const observed_call *call);

#endif
