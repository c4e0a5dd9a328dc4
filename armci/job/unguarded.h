/* For a function of the program that may make collective calls, and so isn't marked as a callback.
 * Between these two, no wait jumps to a guard that lies beyond the program's frames (failure.h). */
#ifndef ARMCI_JOB_UNGUARDED_H
#define ARMCI_JOB_UNGUARDED_H

#include "armci/job/failure.h"

GRT_API grt_guard *grt_hide_guards(void);
GRT_API void grt_restore_guards(grt_guard *hidden);

#endif
