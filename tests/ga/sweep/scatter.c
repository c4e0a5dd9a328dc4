/* Single elements: gather, scatter, scatter-accumulate and read-and-increment. */
#include "tests/ga/sweep/sweep.h"

typedef struct {
    array *array;
    int count;
    point *places;
    bool flat;
    void *indices; /* in the face's width, one element after another */
    void *rows;    /* pointers to each element's indices */
    char *values;
} element_list;

static void *list_value(const element_list *list, int k) {
    return list->values + k * list->array->type->size;
}

static void index_for_face(element_list *list) {
    int ndim = list->array->shape.ndim;
    size_t row_bytes = ndim * (wide_face ? sizeof(int64_t) : sizeof(int));
    list->indices = allocate(list->count, row_bytes);
    list->rows = allocate(list->count, sizeof(void *));
    for (int k = 0; k < list->count; k++) {
        void *row = to_face((char *)list->indices + k * row_bytes, list->places[k].at, ndim);
        if (wide_face)
            ((int64_t **)list->rows)[k] = row;
        else
            ((int **)list->rows)[k] = row;
    }
}

/* Places repeat unless `distinct`. Some lists have runs of neighbours, as real ones do. */
static element_list draw_list(array *a, bool distinct) {
    int64_t total = box_count(&a->shape);
    int most = (int)smaller(one_in(4) ? 20000 : 20, distinct ? total : 2 * total);
    element_list list = {.array = a, .flat = one_in(2)};
    int wanted = (int)draw(0, most);
    list.places = allocate(wanted, sizeof(point));
    list.values = allocate(wanted, a->type->size);
    bool *taken = allocate(total, sizeof(bool));
    bool in_runs = one_in(3);
    for (int64_t k = 0, number = 0; k < wanted; k++) {
        number = in_runs && !one_in(8) ? (number + 1) % total : draw(0, total - 1);
        if (distinct && taken[number]) continue;
        taken[number] = true;
        list.places[list.count++] = box_point(&a->shape, number);
    }
    free(taken);
    index_for_face(&list);
    note(" %d of %s%s", list.count, a->name, list.flat ? " flat" : "");
    return list;
}

static void free_list(element_list *list) {
    free(list->places);
    free(list->indices);
    free(list->rows);
    free(list->values);
}

/* Picks between CALL and CALL_flat. The last arguments start with the count. */
#define BY_LIST(call, list, ...)                                                                   \
    ((list).flat                                                                                   \
         ? FACE(call##_flat, (list).array->handle, (list).values, (list).indices, __VA_ARGS__)     \
         : FACE(call, (list).array->handle, (list).values, (list).rows, __VA_ARGS__))

static void gather_and_check(const element_list *list) {
    BY_LIST(NGA_Gather, *list, list->count);
    for (int k = 0; k < list->count; k++)
        check_element(list->array, list->places[k], list_value(list, k));
}

static void gather(const void *unused) {
    (void)unused;
    element_list list = draw_list(draw_array(), false);
    bool hinted = one_in(4) && list.count > 0;
    if (hinted) NGA_Alloc_gatscat_buf(list.count);
    gather_and_check(&list);
    if (hinted) NGA_Free_gatscat_buf();
    free_list(&list);
}

static void scatter(const void *unused) {
    (void)unused;
    element_list list = draw_list(draw_array(), true);
    for (int k = 0; k < list.count; k++) {
        value number = draw_value(episode.type);
        episode.type->store(list_value(&list, k), number);
        *array_at(list.array, list.places[k]) = number;
    }
    if (draw_rank() == episode.rank) {
        BY_LIST(NGA_Scatter, list, list.count);
        for (int k = 0; k < list.count; k++) episode.type->store(list_value(&list, k), -77);
        gather_and_check(&list);
    }
    free_list(&list);
    sync_group();
}

static void scatter_accumulate(const void *unused) {
    (void)unused;
    array *a = draw_array();
    for (int actor = 0; actor < episode.size; actor++) {
        element_list list = draw_list(a, false);
        value alpha = draw_value(a->type);
        for (int k = 0; k < list.count; k++) {
            value number = draw_value(a->type);
            a->type->store(list_value(&list, k), number);
            *array_at(a, list.places[k]) += alpha * number;
        }
        scalar factor = to_scalar(a->type, alpha);
        if (actor == episode.rank) BY_LIST(NGA_Scatter_acc, list, list.count, &factor);
        free_list(&list);
    }
    sync_group();
}

/* All ranks count on one element at once. Each must get a ticket of its own. */
static void read_and_increment(const void *unused) {
    (void)unused;
    array *a = draw_array();
    if (box_count(&a->shape) == 0) return;
    point place = box_point(&a->shape, draw(0, box_count(&a->shape) - 1));
    long increment = draw(1, 5) * (one_in(2) ? 1 : -1);
    note(" %s[%s] by %ld", a->name, point_label(a->shape.ndim, place).text, increment);

    long first = (long)*array_at(a, place);
    *array_at(a, place) += (double)(increment * episode.size);
    long turn = (FACE(NGA_Read_inc, a->handle, IN(place), increment) - first) / increment;
    CHECK(turn >= 0 && turn < episode.size);
    int taken[MAX_RANKS] = {0};
    taken[turn] = 1;
    GA_Pgroup_igop(episode.group, taken, episode.size, "+");
    for (int k = 0; k < episode.size; k++) CHECK_EQ(taken[k], 1);
    sync_group();
}

const step scatter_steps[] = {
    {"Gather", ANY_TYPE, gather, NULL},
    {"Scatter", ANY_TYPE, scatter, NULL},
    {"Scatter_acc", NUMERIC, scatter_accumulate, NULL},
    {"Read_inc", INTEGER, read_and_increment, NULL},
    {0},
};
