/* Boxes of indices, and lists of indices in the width of either face. */
#include <inttypes.h>
#include <string.h>

#include "tests/ga/model/model.h"

int64_t box_count(const box *region) {
    int64_t count = 1;
    for (int i = 0; i < region->ndim; i++) count *= region->extent.at[i];
    return count;
}

point box_hi(const box *region) {
    point hi = {{0}};
    for (int i = 0; i < region->ndim; i++) hi.at[i] = region->lo.at[i] + region->extent.at[i] - 1;
    return hi;
}

point box_point(const box *region, int64_t number) {
    point place = region->lo;
    for (int i = region->ndim - 1; i >= 0; i--) {
        place.at[i] += number % region->extent.at[i];
        number /= region->extent.at[i];
    }
    return place;
}

int64_t box_number(const box *region, point place) {
    int64_t number = 0;
    for (int i = 0; i < region->ndim; i++)
        number = number * region->extent.at[i] + place.at[i] - region->lo.at[i];
    return number;
}

bool box_contains(const box *region, point place) {
    for (int i = 0; i < region->ndim; i++) {
        int64_t offset = place.at[i] - region->lo.at[i];
        if (offset < 0 || offset >= region->extent.at[i]) return false;
    }
    return true;
}

box box_intersection(const box *a, const box *b) {
    box common = {.ndim = a->ndim};
    for (int i = 0; i < a->ndim; i++) {
        common.lo.at[i] = larger(a->lo.at[i], b->lo.at[i]);
        int64_t end = smaller(a->lo.at[i] + a->extent.at[i], b->lo.at[i] + b->extent.at[i]);
        common.extent.at[i] = larger(0, end - common.lo.at[i]);
    }
    return common;
}

box box_reversed(const box *region) {
    box reversed = {.ndim = region->ndim};
    for (int i = 0; i < region->ndim; i++) {
        reversed.lo.at[i] = region->lo.at[region->ndim - 1 - i];
        reversed.extent.at[i] = region->extent.at[region->ndim - 1 - i];
    }
    return reversed;
}

/* Mostly primes, which no rank count divides; now and then an extent of zero. */
box draw_shape(int ndim, int64_t most_elements) {
    static const int64_t extents[] = {1,  2,  3,  4,  5,  7,   8,   11,   12,
                                      13, 17, 31, 32, 61, 127, 521, 4099, 70001};
    box shape = {.ndim = ndim};
    int first = (int)draw(0, ndim - 1);
    for (int i = 0; i < ndim; i++) {
        int64_t room = larger(1, most_elements >> (ndim - 1 - i));
        int last = COUNT_OF(extents) - 1;
        while (extents[last] > room) last--;
        int64_t extent = extents[draw(one_in(2) ? last / 2 : 0, last)];
        shape.extent.at[(first + i) % ndim] = extent;
        most_elements /= extent;
    }
    if (one_in(40)) shape.extent.at[first] = 0;
    return shape;
}

box draw_place_in(const box *bounds, point extent) {
    box region = {bounds->ndim, bounds->lo, extent};
    for (int i = 0; i < bounds->ndim; i++)
        region.lo.at[i] += draw(0, bounds->extent.at[i] - extent.at[i]);
    return region;
}

/* Whole axes are common, since they let the library merge rows. */
box draw_box_in(const box *bounds) {
    point extent = bounds->extent;
    for (int i = 0; i < bounds->ndim; i++)
        if (extent.at[i] > 0 && !one_in(3)) extent.at[i] = draw(1, extent.at[i]);
    if (one_in(30)) extent.at[draw(0, bounds->ndim - 1)] = 0;
    return draw_place_in(bounds, extent);
}

label point_label(int ndim, point place) {
    label result = {""};
    for (int i = 0, used = 0; i < ndim; i++)
        used += sprintf(result.text + used, "%s%" PRId64, i ? "," : "", place.at[i]);
    return result;
}

label box_label(const box *region) {
    label result = {""};
    point hi = box_hi(region);
    for (int i = 0, used = 0; i < region->ndim; i++)
        used +=
            sprintf(result.text + used, "[%" PRId64 ":%" PRId64 "]", region->lo.at[i], hi.at[i]);
    return result;
}

bool wide_face;

void *to_face(void *list, const int64_t *numbers, int64_t count) {
    if (wide_face) return memcpy(list, numbers, (size_t)count * sizeof *numbers);
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)list + i * sizeof(int), &(int){(int)numbers[i]}, sizeof(int));
    return list;
}

int64_t from_face(const void *list, int64_t position) {
    int64_t wide = 0;
    int plain = 0;
    if (wide_face)
        memcpy(&wide, (const char *)list + position * sizeof wide, sizeof wide);
    else
        memcpy(&plain, (const char *)list + position * sizeof plain, sizeof plain);
    return wide_face ? wide : plain;
}

point point_from_face(point output) {
    point place;
    for (int i = 0; i < MAX_AXES; i++) place.at[i] = from_face(output.at, i);
    return place;
}

void *narrow(int list[MAX_AXES], point place) {
    for (int i = 0; i < MAX_AXES; i++) list[i] = (int)place.at[i];
    return list;
}
