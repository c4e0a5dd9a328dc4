/* Typed arithmetic over rows. Numbers may lie at any address. */
#ifndef ARMCI_KERNELS_SCALE_ADD_H
#define ARMCI_KERNELS_SCALE_ADD_H

#include "armci/kernels/shape.h"

typedef void row_kernel(char *to, const char *from, const grt_rows *rows, const void *scale);

typedef struct {
    row_kernel *add;   /* to += scale * from */
    row_kernel *scale; /* to = scale * from */
    /* *(to + offsets[i]) += scale * from[i], for each i among `chosen` */
    void (*add_chosen)(char *to, const int64_t *offsets, const char *from, const uint16_t *chosen,
                       int count, const void *scale);
} scale_add_kernels;

extern const scale_add_kernels scale_add[GRT_TYPE_COUNT];

bool number_is_one(grt_type type, const void *number);

#endif
