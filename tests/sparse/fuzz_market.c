/* A libFuzzer target for the text of Matrix Market files. An entry that parses must be in range,
 * and must come back the same when it is written and parsed again.
 *
 *     cmake --build build --target fuzz-market      runs it for half a minute; needs clang
 */
#include <stdlib.h>
#include <string.h>

#include "ga/io/market_text.h"

static void require(bool holds) {
    if (!holds) abort();
}

static void try_entry(market_header header, const element_type *type, text_span line) {
    market_entry entry = {0}, again;
    char first[MARKET_LINE_BYTES] = "", second[MARKET_LINE_BYTES] = "";
    if (market_parse_entry(&header, type, line, &entry)) return;
    require(header.dense || (entry.row >= 0 && entry.row < header.rows && entry.column >= 0 &&
                             entry.column < header.columns));
    header.field = type->kind == 'c'   ? FIELD_COMPLEX
                   : type->kind == 'f' ? FIELD_REAL
                                       : FIELD_INTEGER;
    header.dense = false;
    header.rows = header.columns = INT64_MAX;
    int length =
        market_format_entry(header.field, type, entry.row, entry.column, &entry.value, first);
    require(!market_parse_entry(&header, type, (text_span){first, first + length - 1}, &again));
    market_format_entry(header.field, type, again.row, again.column, &again.value, second);
    require(!strcmp(first, second));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const element_type types[] = {
        {"int8", 1, 0, GRT_INT8, 'i'},
        {"uint16", 2, 0, GRT_INT16, 'u'},
        {"int64", 8, 0, GRT_INT64, 'i'},
        {"float", 4, 0, GRT_FLOAT, 'f'},
        {"double", 8, 0, GRT_DOUBLE, 'f'},
        {"complex", 2 * sizeof(long double), 0, GRT_COMPLEX_LONG_DOUBLE, 'c'}};
    market_header header;
    bool complete;
    text_span given = {(const char *)data, (const char *)data + size};
    grt_ignore(market_parse_header(given, false, &header, &complete)); /* it must only not crash */
    if (market_parse_header(given, true, &header, &complete)) return 0;
    require(complete && header.bytes <= (int64_t)size && header.entries >= 0);
    char *text = calloc(size + 1, 1);
    memcpy(text, data, size);
    for (text_span rest = {text + header.bytes, text + size}; rest.at < rest.end;) {
        text_span line = market_next_line(&rest);
        for (int i = 0; market_line_has_data(line) && i < GRT_COUNT_OF(types); i++)
            if (!market_check_type(header.field, &types[i])) try_entry(header, &types[i], line);
    }
    free(text);
    return 0;
}
