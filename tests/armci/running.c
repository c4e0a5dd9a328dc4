/* For the suites whose cases all run inside one ARMCI_Init. */
#include "tests/armci/support.h"

void suite_set_up(void) { CHECK_EQ(ARMCI_Init(), 0); }
void suite_tear_down(void) { CHECK_EQ(ARMCI_Finalize(), 0); }
