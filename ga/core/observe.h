/* Moved: include ga/observe/observe.h or ga/core/tallies.h. */
#include "ga/core/tallies.h"
#include "ga/observe/observe.h"
#define observe_count tally_count
#define observe_totals tally_totals
#define observe_stop() ((void)0)
