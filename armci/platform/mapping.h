/* Anonymous files, their mappings, and the pages behind them. */
#ifndef ARMCI_PLATFORM_MAPPING_H
#define ARMCI_PLATFORM_MAPPING_H

#include <stdint.h>

#include "armci/base/compiler.h"

/* A file of zeros with no name, whose pages cost nothing until they are touched. Gives its
 * descriptor, or an error number negated. */
int mapping_create_file(int64_t bytes);

/* Maps the start of a file: at `hint` if that is free, and for NULL where huge pages can be mapped
 * whole. Gives NULL, with errno, on failure. */
char *mapping_open(int file, int64_t bytes, void *hint);

/* NULL is ignored. */
void mapping_close(char *memory, int64_t bytes);

/* Gives whole pages their memory now, on the caller's NUMA node; all or none. */
GRT_STATUS mapping_commit(char *pages, int64_t bytes);

/* Returns whole pages to the system. They then read as zeros. */
void mapping_decommit(char *pages, int64_t bytes);

#endif
