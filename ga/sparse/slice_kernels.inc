/* The product with slices for one type; see typed.h. A quad is half of a slice's lanes. */
#define QUAD TYPED(quad)

#ifdef COMPLEX
typedef struct {
    T lane[4];
} QUAD;
#define LANE(quad, l) (quad).lane[l]
#define QUAD_OF(a, b, c, d) ((QUAD){{a, b, c, d}})
#define QUAD_ADD(sum, more)                                                                        \
    for (int l = 0; l < 4; l++) LANE(sum, l) += LANE(more, l)
#define QUAD_ADD_PRODUCT(sum, a, b)                                                                \
    for (int l = 0; l < 4; l++) LANE(sum, l) += COMPLEX_TIMES(LANE(a, l), LANE(b, l))
#else
typedef T QUAD __attribute__((vector_size(4 * sizeof(T)), aligned(sizeof(T)), may_alias));
#define LANE(quad, l) (quad)[l]
#define QUAD_OF(a, b, c, d) ((QUAD){a, b, c, d})
#define QUAD_ADD(sum, more) ((sum) += (more))
#define QUAD_ADD_PRODUCT(sum, a, b) ((sum) += (a) * (b))
#endif

/* One step, where lane l multiplies from[column[l]]. */
#define GATHERING_STEP(column)                                                                     \
    do {                                                                                           \
        QUAD first =                                                                               \
            QUAD_OF(from[(column)[0]], from[(column)[1]], from[(column)[2]], from[(column)[3]]);   \
        QUAD second =                                                                              \
            QUAD_OF(from[(column)[4]], from[(column)[5]], from[(column)[6]], from[(column)[7]]);   \
        __builtin_prefetch((const char *)value + PREFETCH_BYTES);                                  \
        QUAD_ADD_PRODUCT(low, value[0], first);                                                    \
        QUAD_ADD_PRODUCT(high, value[1], second);                                                  \
    } while (0)

GRT_WIDE static bool TYPED(multiply)(const sliced_block *sliced, int64_t begin, int64_t end,
                                     const void *x, void *output) {
    const char *values = sliced->values.data, *columns = sliced->columns.data;
    const slice *slices = (const slice *)sliced->slices.data;
    const int32_t *row_lists = (const int32_t *)sliced->rows.data;
    T *y = output;
    QUAD total = QUAD_OF(0, 0, 0, 0);
    for (int64_t i = begin; i < end; i++) {
        const slice s = slices[i];
        if (s.kind == SLICE_CLEAR) {
            memset(y + s.row, 0, s.base * sizeof *y);
            continue;
        }
        const QUAD *value = (const QUAD *)(values + (int64_t)s.values * VALUE_UNIT);
        const QUAD *last = value + 2 * (int64_t)s.steps;
        const void *listed = columns + (int64_t)s.columns * COLUMN_UNIT;
        const T *from = (const T *)x + s.base;
        QUAD low = QUAD_OF(0, 0, 0, 0), high = low;
        if (s.kind == SLICE_DIAGONALS)
            for (const int32_t *column = listed; value < last; value += 2, column++) {
                const QUAD *elements = (const QUAD *)(from + *column);
                __builtin_prefetch((const char *)value + PREFETCH_BYTES);
                QUAD_ADD_PRODUCT(low, value[0], elements[0]);
                QUAD_ADD_PRODUCT(high, value[1], elements[1]);
            }
        else if (s.kind == SLICE_NARROW)
            for (const uint16_t *column = listed; value < last; value += 2, column += LANES)
                GATHERING_STEP(column);
        else
            for (const int32_t *column = listed; value < last; value += 2, column += LANES)
                GATHERING_STEP(column);

        QUAD_ADD(total, low);
        QUAD_ADD(total, high);
        if (s.output == ADD_APART) {
            const int32_t *rows = row_lists + (int64_t)s.row * LANES;
            for (int l = 0; l < 4; l++) y[rows[l]] += LANE(low, l);
            for (int l = 0; l < 4; l++) y[rows[4 + l]] += LANE(high, l);
            continue;
        }
        QUAD *to = (QUAD *)(y + s.row);
        if (s.output == ADD_TOGETHER) {
            QUAD_ADD(low, to[0]);
            QUAD_ADD(high, to[1]);
        }
        to[0] = low;
        to[1] = high;
    }
    T all = LANE(total, 0) + LANE(total, 1) + LANE(total, 2) + LANE(total, 3);
    return !isnan(__real__ all) && !isnan(__imag__ all);
}

#undef QUAD
#undef LANE
#undef QUAD_OF
#undef QUAD_ADD
#undef QUAD_ADD_PRODUCT
#undef GATHERING_STEP
#undef T
#undef SUFFIX
