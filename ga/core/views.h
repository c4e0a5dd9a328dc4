/* Views are addresses in an array's memory that one rank keeps, unknown to the others. Memory is
 * freed by all ranks together, so where any has a view it lingers, until they agree that none has.
 */
#ifndef GA_CORE_VIEWS_H
#define GA_CORE_VIEWS_H

#include "ga/core/array.h"

/* Local, and safe from any thread. A view may outlive the library. */
storage *view_open(const array *a);
void view_close(storage *s);

/* Takes over one use of memory that has views on some rank. Every rank of its group calls this. */
void views_linger(storage *s);

/* Releases what lingers on a group and has lost its views. Collective; free if nothing lingers. */
void views_reclaim(grt_group *group);

/* The same for all groups, when the library stops. What is still viewed stays mapped for good. */
void views_stop(void);

#endif
