/* GA_PROFILE: figures for each call and each array name, summed over the ranks at the end. */
#ifndef GA_OBSERVE_PROFILE_H
#define GA_OBSERVE_PROFILE_H

#include "ga/observe/observe.h"

enum { PROFILE_NAME_BYTES = 64 };

typedef struct {
    int64_t calls, bytes, bytes_off_node;
    double seconds;
} figures;

/* Arrays of one name share an entry, which outlives them. */
typedef struct array_profile {
    char name[PROFILE_NAME_BYTES];
    figures figures;
} array_profile;

array_profile *profile_of(array *a);

void profile_count_bytes(array *a, int64_t bytes, int64_t bytes_off_node);
void profile_record(const observed_call *call);

void profile_start(void);
void profile_stop(void);

/* Prints the report on rank 0's standard error. Collective over the world. */
void profile_report(void);

#endif
