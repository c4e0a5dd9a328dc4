#include "ga/sparse/rows.h"

row_list rows_new(grt_type type, int64_t columns) {
    return (row_list){
        .column.wide = columns > INT32_MAX, .type = type, .size = grt_types[type].size};
}

row_list rows_like(const row_list *model) {
    return (row_list){.column.wide = model->column.wide, .type = model->type, .size = model->size};
}

void rows_free(row_list *list) {
    free(list->row);
    free(list->start);
    free(list->column.data);
    free(list->value);
    *list = rows_like(list);
}

static int64_t larger_room(int64_t room, int64_t needed) {
    return grt_max(needed, room + room / 2 + 64);
}

GRT_STATUS rows_grow(row_list *list, int64_t runs, int64_t entries) {
    int status = 0;
    if (runs > INT64_MAX / 4 || entries > INT64_MAX / 4)
        return GRT_FAIL(ARMCIX_ERR_MEMORY,
                        "out of memory: the entries are beyond any address space");
    if (list->runs + runs >= list->run_room) {
        int64_t room = larger_room(list->run_room, list->runs + runs + 1);
        list->row = sparse_resize(list->row, room, sizeof *list->row, &status);
        list->start = sparse_resize(list->start, room, sizeof *list->start, &status);
        if (!status) list->run_room = room;
    }
    if (rows_end(list) + entries > list->entry_room) {
        int64_t room = larger_room(list->entry_room, rows_end(list) + entries);
        list->column.data =
            sparse_resize(list->column.data, room, index_size(list->column), &status);
        list->value = sparse_resize(list->value, room, list->size, &status);
        if (!status) list->entry_room = room;
    }
    return status;
}

GRT_STATUS rows_append_all(row_list *list, const row_list *from) {
    if (!from->runs) return 0;
    int64_t first = from->start[0], count = rows_end(from) - first, at = rows_end(list);
    GRT_TRY(rows_reserve(list, from->runs, count));
    rows_copy_entries(list, at, from, first, count);
    for (int64_t run = 0; run < from->runs; run++)
        rows_extend(list, from->row[run], from->start[run + 1] - from->start[run]);
    return 0;
}

packed_offsets rows_packed_offsets(const row_list *model, int64_t runs, int64_t entries) {
    const int64_t word = sizeof(int64_t);
    packed_offsets at = {.columns = grt_round_up(entries * model->size, word)};
    at.rows = grt_round_up(at.columns + entries * index_size(model->column), word);
    at.starts = at.rows + runs * word;
    at.end = at.starts + (runs + 1) * word;
    return at;
}

row_list rows_packed_at(const row_list *model, char *memory, int64_t runs, int64_t entries) {
    row_list list = rows_like(model);
    packed_offsets at = rows_packed_offsets(model, runs, entries);
    list.runs = runs;
    list.value = memory;
    list.column.data = memory + at.columns;
    list.row = (int64_t *)(memory + at.rows);
    list.start = (int64_t *)(memory + at.starts);
    return list;
}
