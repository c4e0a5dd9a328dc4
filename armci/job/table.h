/* Tables with a row for each rank. One starts as a rank's own, and grt_share_table can replace the
 * copies of a node by one. */
#ifndef ARMCI_JOB_TABLE_H
#define ARMCI_JOB_TABLE_H

#include <stddef.h>

#include "armci/base/compiler.h"

/* `count` zeroed rows. */
GRT_API __attribute__((returns_nonnull)) void *grt_new_table(size_t count, size_t size);

/* Shared or not. NULL is ignored. Local. */
GRT_API void grt_free_table(void *table);

/* For sharing: the bytes that a table needs of a mapping, and its copy in one. */
int64_t table_footprint(const void *table);
void table_copy_to_mapping(const void *table, char *mapping);
void *table_in_mapping(char *mapping);

#endif
