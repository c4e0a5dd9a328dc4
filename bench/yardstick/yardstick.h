/* The yardstick uses the classic C interface alone, so one source measures any Global Arrays.
 * Every case checks the data that it moved. */
#ifndef YARDSTICK_H
#define YARDSTICK_H

#include <stdlib.h>

#include "arrays.h"
#include "ga.h"
#include "timing.h"

enum { N = 2048 };

void time_patches(void);
void time_counters(void);
void time_collectives(void);
void time_points(void);
void time_ghosts(void);
void time_algebra(void);
void time_tasks(void);

#endif
