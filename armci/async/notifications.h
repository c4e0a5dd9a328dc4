/* The sets of notifications that programs create, and wait on. */
#ifndef ARMCI_ASYNC_NOTIFICATIONS_H
#define ARMCI_ASYNC_NOTIFICATIONS_H

#include "armci/async/progress.h"
#include "armci/sync/notification.h"

/* Fails unless the set exists and has that number. */
GRT_STATUS notification_check(ARMCIX_Notifications set, int64_t number);

/* Where a world rank's notification is, for notification_raise. */
grt_place notification_place(ARMCIX_Notifications set, int64_t number, int rank);

#endif
