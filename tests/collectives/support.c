#include "tests/collectives/support.h"

void suite_set_up(void) { GA_Initialize(); }
void suite_tear_down(void) { GA_Terminate(); }

int new_vector(const char *name) { return NGA_Create(C_DBL, 1, (int[]){100}, name, NULL); }
