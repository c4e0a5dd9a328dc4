/* Trouble on request, in the calls by which this rank changes files. */
#ifndef TESTS_IO_FAULTS_H
#define TESTS_IO_FAULTS_H

#include <stdbool.h>

typedef enum { FAULT_FULL_DISK, FAULT_KILL } fault_kind;

/* Lets `calls` pass, and strikes in the next. */
void fault_after(int calls, fault_kind kind);

/* Disarms it, and tells whether it struck on any rank. Collective. */
bool fault_struck(void);

/* While this is set, writes by other threads than the caller wait. */
void fault_hold_writes(bool hold);

#endif
