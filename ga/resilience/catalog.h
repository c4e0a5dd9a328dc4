/* What a snapshot knows besides the elements: its arrays' descriptions, and the program's state. It
 * is one run of bytes, the same on all ranks, which a spare can be sent. */
#ifndef GA_RESILIENCE_CATALOG_H
#define GA_RESILIENCE_CATALOG_H

#include "ga/io/checkpoint.h"

typedef struct {
    char *bytes; /* NULL for none */
    int64_t size, room;
} catalog;

/* Describes a set of allocated arrays, in place of what the catalog held. Local. */
void catalog_write(catalog *c, const checkpoint_set *set);

/* The state lies within so many bytes from a catalog's start. The rest is the same on all ranks. */
int64_t catalog_state_end(int64_t state_bytes);

void catalog_free(catalog *c);

/* An array as it was. */
typedef struct {
    int handle;
    element_type type;
    bool ghost_corners, read_only, cached;
    int sides; /* that have a boundary of their own: all or none */
} array_facts;

typedef struct {
    array_facts facts;
    const char *own_name;
    layout layout; /* resolved for the ranks of that time */
    const char *boundaries;
} catalog_entry;

/* A catalog that has been read. It points into the catalog's bytes. */
typedef struct {
    int ranks, count;
    const char **names;
    catalog_entry *entries;
    const void *state;
    int64_t state_bytes;
} catalog_contents;

/* catalog_close must follow, also after a failure. Local. */
GRT_STATUS catalog_open(const catalog *c, catalog_contents *contents);
void catalog_close(catalog_contents *contents);

/* Makes an entry's array again, full of zeros, under its handle and laid out for the present world.
 * Collective. */
GRT_STATUS catalog_make_array(const catalog_entry *entry, array **made);

#endif
