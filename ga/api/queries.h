/* Adapters for questions about an array, and for direct access to its memory. All are local.
 *
 * As in GA, an "owner" is a rank where each has one block, and a block's number otherwise. */
#ifndef GA_API_QUERIES_H
#define GA_API_QUERIES_H

#include "ga/api/face.h"

/* The array of a classic query, whose entry point then reads a field; a bad handle ends the job. */
#define QUERIED(g) api_queried(__func__, g, true)
#define QUERIED_IN_ANY_STATE(g) api_queried(__func__, g, false)
const array *api_queried(const char *call, int64_t g, bool allocated);

bool api_is_valid(int64_t g);
int api_check_handle(int64_t g, const char *where);

/* `type` gets C's code. */
int api_inquire(face f, int64_t g, int *type, int *ndim, void *dims);
int api_distribution(face f, int64_t g, int64_t owner, void *lo, void *hi);

/* -1 for an element outside the array. */
int api_locate(face f, int64_t g, const void *subscript, int64_t *owner);

/* `map` and `owners` may be NULL, to count only. `owners` holds integers of `owner_face`. */
int api_locate_region(face f, int64_t g, const void *lo, const void *hi, void *map, face owner_face,
                      void *owners, int64_t *count);

/* These two give -1 where each rank has one block. */
int api_count_blocks(face f, int64_t g, const void *lo, const void *hi, int64_t *count);
int64_t api_total_blocks(const array *a);

int api_blocks_by_axis(face f, int64_t g, void *blocks);
int api_block_info(face f, int64_t g, void *blocks, void *sizes);
bool api_uses_grid(const array *a);

/* In the order of axes that the face gives. A rank that isn't on the grid is at -1. */
int api_grid(face f, int64_t g, void *grid);
int api_grid_position(face f, int64_t g, int64_t rank, void *position);

/* `differ` gets 0 or 1. */
int api_compare_distributions(int64_t g_a, int64_t g_b, int *differ);

/* ---- direct access: `address` gets the first element, or NULL if there is none ---- */

int api_access(face f, int64_t g, const void *lo, const void *hi, void **address, void *ld);
int api_access_block(face f, int64_t g, int64_t block, void **address, void *ld);
/* Block coordinates count from 0 in every face. */
int api_access_block_at(face f, int64_t g, const void *coordinates, void **address, void *ld);
int api_access_segment(face f, int64_t g, int64_t rank, void **address, void *length);
int api_access_ghosts(face f, int64_t g, void *dims, void **address, void *ld);
int api_access_ghost_element(face f, int64_t g, const void *subscript, void **address, void *ld);

/* Ends any access. The memory is the array itself, so there is only the handle to check. */
int api_release(int64_t g);

#endif
