/* Disk arrays beside a serial model. */
#ifndef TESTS_IO_DISK_ARRAYS_H
#define TESTS_IO_DISK_ARRAYS_H

#include "dra.h"
#include "tests/io/support.h"

int dra_create_like(const model *m, const char *path, const dra_size_t typical[]);
void check_disk_holds(int d, const model *m);

/* Moves random sections to and from a new disk array, and leaves its values in `disk`. Nothing
 * waits between the transfers, so those that overlap must keep their order. */
void dra_move_sections(int d, model *disk, bool transposed);

#endif
