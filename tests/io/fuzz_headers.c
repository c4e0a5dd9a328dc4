/* A libFuzzer target for the parsers of .npy headers and of manifests. Whatever parses must be
 * sound, and must come back the same when it is written and parsed again.
 *
 *     cmake --build build --target fuzz      runs it for a minute; needs clang
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ga/io/checksum.h"
#include "ga/io/manifest.h"
#include "ga/io/npy.h"
#include "tests/io/fuzz_headers.h"

static void require(bool holds) {
    if (!holds) abort();
}

static void try_header(const char *bytes, int64_t length) {
    npy_header header, again;
    npy_text text;
    if (npy_parse(bytes, length, INT64_MAX, &header)) return;
    require(header.data_start <= length && header.file_bytes >= header.data_start);
    require(box_volume(&header.shape) * header.type.size == header.file_bytes - header.data_start);
    if (npy_format(&header, &text)) return;
    require(!npy_parse(text.bytes, header.data_start, header.file_bytes, &again));
    require(again.type.kind == header.type.kind && again.type.size == header.type.size);
    require(again.shape.ndim == header.shape.ndim && again.code == header.code);
    require(!memcmp(again.shape.hi, header.shape.hi, sizeof again.shape.hi));
    require(!header.code || !strcmp(again.name, header.name));
}

/* No fuzzer would guess the last line, so it is added. */
static void try_manifest(const char *bytes, int64_t length) {
    manifest m, again;
    char *text = malloc(length + 32), *written;
    memcpy(text, bytes, length);
    length += sprintf(text + length, "end crc32c=%08x\n", checksum_of(bytes, length));
    if (!manifest_parse(text, length, &m)) {
        require(!manifest_format(&m, &written, &length) &&
                !manifest_parse(written, length, &again));
        require(again.count == m.count && again.state_bytes == m.state_bytes);
        for (int i = 0; i < m.count; i++) {
            require(!strchr(m.entries[i].file, '/') && m.entries[i].file[0] != '.');
            require(!strcmp(again.entries[i].name, m.entries[i].name));
        }
        manifest_free(&again);
        free(written);
    }
    manifest_free(&m);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_header((const char *)data, (int64_t)size);
    try_manifest((const char *)data, (int64_t)size);
    return 0;
}
