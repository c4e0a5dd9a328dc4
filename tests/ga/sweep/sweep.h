/*
 * The sweep runs episodes. An episode draws a group, a type and a few arrays, then takes random
 * steps. A step does the same thing to the library and to the model; after it, they are compared.
 *
 * All ranks of the group make every draw and every change to the model, whichever of them calls
 * the library. To cover a new call, add a step to its family's table.
 */
#ifndef TESTS_GA_SWEEP_SWEEP_H
#define TESTS_GA_SWEEP_SWEEP_H

#include "tests/ga/model/model.h"

/* The first arrays share a shape, and the last has its own. Each has its own layout. */
enum { SAME_SHAPE_ARRAYS = 3, LASTING_ARRAYS = 4, MAX_ARRAYS = 8 };

typedef struct {
    int group, rank, size;
    const element_type *type;
    array *arrays[MAX_ARRAYS];
    int array_count;
    bool sync_was_skipped;
} episode_state;

extern episode_state episode;

typedef struct {
    const char *name;
    type_class types;
    void (*take)(const void *variant);
    const void *variant;
} step;

/* Each table ends with an entry that has no name. */
extern const step transfer_steps[], scatter_steps[], access_steps[], query_steps[], ghost_steps[],
    elementwise_steps[], reduction_steps[], matrix_steps[], sequence_steps[];

/* Adds to the history that a failure prints. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline int draw_rank(void) { return (int)draw(0, episode.size - 1); }
static inline void sync_group(void) { GA_Pgroup_sync(episode.group); }

/* Now and then lets the next collective call skip its syncs. The ranks must be in sync. */
void draw_sync_mask(void);

/* Real numbers are ordered by value, and complex ones by modulus. */
static inline double sort_key(value x) {
    return episode.type->class == COMPLEX ? creal(x * conj(x)) : creal(x);
}

array *draw_array(void);
array *draw_array_shaped_like(const array *a);

/* Arrays of random values, which last until the step has been checked. Collective. */
array *scratch_array(const element_type *type, box shape);
array *scratch_array_with(const element_type *type, box shape, const layout *plan);
void randomize(array *a);

/* An operand: a box of an array, whose elements are counted in row-major order. */
typedef struct {
    array *array;
    box box;
    bool transposed;
} patch;

#define HANDLE(operand) (operand).array->handle
#define PATCH(operand) HANDLE(operand), BOUNDS((operand).box)

patch whole(array *a);
patch draw_patch(array *a);
patch draw_patch_matching(const patch *other); /* as many elements, perhaps in another shape */
value *patch_at(const patch *operand, int64_t number);
void note_patch(const patch *operand);

#endif
