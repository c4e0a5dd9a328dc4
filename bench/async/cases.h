/* The parts of the suite. Each is collective over two ranks. */
#ifndef BENCH_ASYNC_CASES_H
#define BENCH_ASYNC_CASES_H

#include "example.h"
#include "timing.h"

void time_notifications(void);
void time_calls(void);
void time_gups(int power);
void time_jacobi(int n);

#endif
