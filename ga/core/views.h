/* A view is an address in an array's memory that one rank keeps, without the others knowing. Memory
 * is freed by all ranks together. So if any rank has a view when the array ends, the release is
 * deferred until they agree that none has. */
#ifndef GA_CORE_VIEWS_H
#define GA_CORE_VIEWS_H

#include "ga/core/array.h"

/* Local, and safe from any thread. A view may outlive the library. */
storage *view_open(const array *a);
void view_close(storage *s);

/* Takes over one use of memory that has views on some rank. Every rank of its group calls this. */
void views_defer_release(storage *s);

/* Releases the deferred memory of a group that no longer has views. Collective, but it exchanges
 * nothing if no release is deferred. */
void views_reclaim(grt_group *group);

/* The same for all groups, when the library stops. What is still viewed stays mapped for good. */
void views_stop(void);

#endif
