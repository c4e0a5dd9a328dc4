#include "ga/io/manifest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ga/io/checksum.h"

#define TITLE "garray-checkpoint"
#define LAST_LINE "end crc32c=%08" PRIx32 "\n"
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { LAST_LINE_BYTES = 20, PLAIN_NAME_LIMIT = 64 };

manifest_entry *manifest_add(manifest *m, const char *name) {
    if ((m->count & (m->count - 1)) == 0) /* full at each power of two */
        m->entries = grt_extend(m->entries, m->count, m->count ? m->count : 1, sizeof *m->entries);
    manifest_entry *entry = &m->entries[m->count];
    size_t length = strlen(name);
    entry->name = grt_clone(name, length + 1, 1);
    if (length && length <= PLAIN_NAME_LIMIT && strspn(name, PLAIN) == length && *name != '-')
        snprintf(entry->file, sizeof entry->file, "%s.npy", name);
    else
        snprintf(entry->file, sizeof entry->file, "array.%d.npy", m->count);
    m->count++;
    return entry;
}

const manifest_entry *manifest_find(const manifest *m, const char *name) {
    for (int i = 0; i < m->count; i++)
        if (!strcmp(m->entries[i].name, name)) return &m->entries[i];
    return NULL;
}

void manifest_free(manifest *m) {
    for (int i = 0; i < m->count; i++) free(m->entries[i].name);
    free(m->entries);
    free(m->state);
    *m = (manifest){0};
}

GRT_STATUS manifest_format(const manifest *m, char **text, int64_t *bytes) {
    size_t room = 128 + 2 * m->state_bytes;
    for (int i = 0; i < m->count; i++)
        room += 128 + MANIFEST_FILE_BYTES + 3 * strlen(m->entries[i].name);
    char *at = *text = grt_new(room, 1);

    at += sprintf(at, TITLE " %d\ngeneration %" PRId64 "\nstate hex=", MANIFEST_VERSION,
                  m->generation);
    for (int64_t i = 0; i < m->state_bytes; i++)
        at += sprintf(at, "%02x", (unsigned char)m->state[i]);
    *at++ = '\n';
    for (int i = 0; i < m->count; i++) {
        const manifest_entry *e = &m->entries[i];
        at += sprintf(at,
                      "array file=%s type=%d bytes=%" PRId64 " crc32c=%08" PRIx32 " name=", e->file,
                      e->type, e->bytes, e->checksum);
        text_escape(at, e->name);
        at = stpcpy(at + strlen(at), "\n");
    }
    at += sprintf(at, LAST_LINE, checksum_of(*text, at - *text));
    *bytes = at - *text;
    if (*bytes <= MANIFEST_LIMIT) return 0;
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the manifest of %d arrays would pass its limit of %s",
                    m->count, grt_describe_size(MANIFEST_LIMIT).text);
}

/* ---- reading ---- */

typedef struct {
    const char *at, *end;
    const char *word; /* the latest value */
    int64_t length;
} reader;

/* Takes `label`, a value, and the character that ends it. */
static bool take_word(reader *r, const char *label, char ending) {
    size_t length = strlen(label);
    if ((size_t)(r->end - r->at) < length || memcmp(r->at, label, length) != 0) return false;
    r->word = r->at + length;
    const char *last = memchr(r->word, ending, r->end - r->word);
    if (!last) return false;
    r->length = last - r->word;
    r->at = last + 1;
    return true;
}

static bool take_number(reader *r, const char *label, char ending, int base, int64_t limit,
                        int64_t *number) {
    if (!take_word(r, label, ending) || !r->length) return false;
    *number = 0;
    for (int64_t i = 0; i < r->length; i++) {
        int digit = text_hex_digit(r->word[i]);
        if (digit < 0 || digit >= base || *number > (limit - digit) / base) return false;
        *number = *number * base + digit;
    }
    return true;
}

static bool take_state(reader *r, manifest *m) {
    if (!take_word(r, "state hex=", '\n') || r->length % 2 || r->length / 2 > GAX_MAX_STATE_BYTES)
        return false;
    m->state = grt_new(r->length / 2 + 1, 1);
    for (const char *pair = r->word; pair < r->word + r->length; pair += 2) {
        int high = text_hex_digit(pair[0]), low = text_hex_digit(pair[1]);
        if (high < 0 || low < 0) return false;
        m->state[m->state_bytes++] = (char)(high * 16 + low);
    }
    return true;
}

static bool take_entry(reader *r, manifest *m) {
    char file[MANIFEST_FILE_BYTES] = "", name[NAME_BYTES];
    int64_t type, bytes, sum;
    if (!take_word(r, "array file=", ' ') || !r->length || r->length >= MANIFEST_FILE_BYTES)
        return false;
    memcpy(file, r->word, r->length);
    bool stays_inside = (int64_t)strspn(file, PLAIN ".") == r->length && *file != '.';
    if (!stays_inside || !take_number(r, "type=", ' ', 10, INT32_MAX, &type) ||
        !take_number(r, "bytes=", ' ', 10, INT64_MAX, &bytes) ||
        !take_number(r, "crc32c=", ' ', 16, UINT32_MAX, &sum) || !take_word(r, "name=", '\n') ||
        !text_unescape(name, r->word, r->length))
        return false;
    manifest_entry *entry = manifest_add(m, name);
    memcpy(entry->file, file, sizeof file);
    entry->type = (int)type, entry->bytes = bytes, entry->checksum = (uint32_t)sum;
    return true;
}

static bool is_intact(const char *text, int64_t bytes) {
    char expected[LAST_LINE_BYTES + 1];
    int64_t body = bytes - LAST_LINE_BYTES;
    if (body < 0) return false;
    snprintf(expected, sizeof expected, LAST_LINE, checksum_of(text, body));
    return !memcmp(text + body, expected, LAST_LINE_BYTES);
}

static GRT_STATUS malformed(int line) {
    return GRT_FAIL(ARMCIX_ERR_FILE, "line %d of the manifest is malformed", line);
}

GRT_STATUS manifest_parse(const char *text, int64_t bytes, manifest *m) {
    *m = (manifest){0};
    if (!is_intact(text, bytes)) {
        bool converted = memchr(text, '\r', grt_min(bytes, sizeof TITLE + 8));
        return GRT_FAIL(ARMCIX_ERR_FILE, "the manifest is damaged: %s",
                        converted ? "its line ends were changed; copy it as a binary file"
                                  : "it doesn't end with its own checksum");
    }

    reader r = {.at = text, .end = text + bytes - LAST_LINE_BYTES};
    int64_t version;
    if (!take_number(&r, TITLE " ", '\n', 10, INT32_MAX, &version) || version < 1)
        return GRT_FAIL(ARMCIX_ERR_FILE, "it is not the manifest of a checkpoint");
    if (version > MANIFEST_VERSION)
        return GRT_FAIL(ARMCIX_ERR_FILE,
                        "a later release wrote it, in version %" PRId64 "; this one reads up to %d",
                        version, MANIFEST_VERSION);

    if (!take_number(&r, "generation ", '\n', 10, INT64_MAX / 10, &m->generation))
        return malformed(2);
    if (!take_state(&r, m)) return malformed(3);
    while (r.at < r.end)
        if (!take_entry(&r, m)) return malformed(4 + m->count);
    return 0;
}
