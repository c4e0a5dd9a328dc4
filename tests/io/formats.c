/* The parsers and the checksum, on bytes in memory. */
#include "ga/io/checksum.h"
#include "ga/io/manifest.h"
#include "ga/io/npy.h"
#include "tests/io/fuzz_headers.h"
#include "tests/io/support.h"

static npy_header header;

static int parse(const char *dictionary) {
    char bytes[512];
    int size = (int)strlen(dictionary);
    int length = sprintf(bytes, "\x93NUMPY%c%c%c%c%s", 1, 0, size, 0, dictionary);
    test_context("%s", dictionary);
    return npy_parse(bytes, length, length + 48, &header);
}

TEST(format_of_headers_from_other_writers) {
    static const char *const spellings[] = {
        "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }      \n",
        "{'descr':'<f8','fortran_order':False,'shape':(2,3)}",
        "{\"shape\": ( 2 , 3 , ), \"descr\": \"=f8\", \"fortran_order\": False}\r\n",
        "{u'descr': u'<f8', u'fortran_order': False, u'shape': (2L, 3L), }\n",
        " {'descr': 'f8',\n\t'fortran_order': True, 'shape': (3, 2)} # garray 2 more\n",
    };
    for (int i = 0; i < GRT_COUNT_OF(spellings); i++) {
        CHECK_OK(parse(spellings[i]));
        CHECK(header.type.kind == 'f' && header.type.size == 8 && !header.type.swapped);
        CHECK(header.shape.ndim == 2 && header.shape.hi[0] == 3 && header.shape.hi[1] == 2);
    }
}

TEST(format_faults_of_headers_are_named) {
#define START "{'descr': '<f8', 'fortran_order': False, "
    static const char *const faults[][2] = {
        {"[]", "not a dictionary"},
        {START "}", "has no 'shape'"},
        {START "'shape': (2, 3)", "'}' is missing"},
        {START "'shape': (2 3)}", "not a tuple of whole numbers"},
        {START "'shape': (-1,)}", "not a tuple of whole numbers"},
        {START "'shape': (2.0,)}", "not a tuple of whole numbers"},
        {START "'shape': (2,), 'shape': (3,)}", "'shape' is unknown or repeated"},
        {START "'shape': (2,)} 1", "text follows"},
        {START "'shape': (1, 1, 1, 1, 1, 1, 1, 1)}", "more than the 7 axes"},
        {START "'shape': (0, 99999999999999999999999)}", "overflows"},
        {START "'shape': (1152921504606846976,)}", "overflows"},
        {START "'shape': (7,)}", "truncated: its shape needs"},
        {"{'fortran_order': 1}", "neither True nor False"},
        {"{'descr': 'float24'}", "unsupported width ('float24')"},
        {"{'descr': 'datetime64[s]'}", "dates or times"},
        {"{'descr': 'f8,i4'}", "a structured type"},
        {"{'descr': ('f8', (2,))}", "a structured type"},
        {"{'descr': 'd double'}", "unknown type"},
        {"{'descr': ''}", "unknown type"},
        {"{'descr': '<f12'}", "unsupported width ('<f12')"},
        {"{'descr': '<i3\n'}", "unknown type ('<i3?')"},
    };
    for (int i = 0; i < GRT_COUNT_OF(faults); i++) {
        CHECK(parse(faults[i][0]));
        CHECK_CONTAINS(GAX_Error_message(), faults[i][1]);
    }
    CHECK_FAILS(npy_parse("\x93NUMPY\2\0\0\0\1\0", 12, 1 << 20, &header), GAX_ERR_FILE,
                "header has 65548 bytes, and the limit is 65536");
    CHECK_FAILS(npy_parse("\x93NUMPY\4\0\0\0", 10, 10, &header), GAX_ERR_FILE, "version 4.0");
}

static void check_manifest_refused(const char *body, const char *cause) {
    char text[256];
    manifest m;
    int length =
        sprintf(text, "%send crc32c=%08x\n", body, checksum_of(body, (int64_t)strlen(body)));
    CHECK_FAILS(manifest_parse(text, length, &m), GAX_ERR_FILE, cause);
    manifest_free(&m);
}

TEST(format_faults_of_manifests_are_named) {
#define TOP "garray-checkpoint 1\ngeneration 1\nstate hex=\n"
    check_manifest_refused("garray-checkpoint 3\n", "a later release wrote it, in version 3");
#define TILES                                                                                      \
    "garray-checkpoint 2\ngeneration 1\nstate hex=\narray file=a type=1 bytes=1 crc32c=0 "         \
    "name=a\ntiles extents="
    check_manifest_refused(TILES "2*5 present=f\n", "line 5");
    check_manifest_refused(TILES "2*4000000000 present=f\n", "line 5");
    check_manifest_refused(TILES "1;1;1;1;1;1;1;1 present=8\n", "line 5");
    check_manifest_refused(TILES "4000000000;4000000000 present=8\n", "line 5");
    check_manifest_refused("garray-checkpoint 1\ngeneration ../x\n", "line 2");
    check_manifest_refused(TOP "array file=../a.npy type=1 bytes=1 crc32c=0 name=a\n", "line 4");
    check_manifest_refused(TOP "array file=a.npy type=1 bytes=1 crc32c=0 name=%00\n", "line 4");
}

TEST(format_checksum_is_crc32c_in_any_order) {
    CHECK_EQ(checksum_of("123456789", 9), 0xE3069283);
    model m = model_of(GAX_UINT8, 1, (int64_t[]){5003});
    uint32_t by_bits = UINT32_MAX;
    for (int64_t bit = 0; bit < 8 * m.count; bit++)
        by_bits = by_bits >> 1 ^ ((by_bits ^ m.bytes[bit / 8] >> bit % 8) & 1 ? 0x82F63B78 : 0);
    checksum sums[] = {{.file_bytes = m.count}, {.file_bytes = m.count}};
    for (int64_t first = 0, end = m.count; first < end;) {
        int64_t bytes = grt_min(pick(1, 200), end - first);
        int64_t at = pick(0, 1) ? (first += bytes) - bytes : (end -= bytes);
        checksum_add(&sums[pick(0, 1)], at, m.bytes + at, bytes);
    }
    CHECK_EQ(checksum_finish(checksum_share(&sums[0]) ^ checksum_share(&sums[1]), m.count),
             ~by_bits);
    free(m.bytes);
}

/* The fuzzer's checks, on the stored files with a few bytes changed or cut off. */
TEST(format_parsers_take_mutations) {
    const char *paths[] = {STORED_FILES "/disk-array-1.npy",
                           STORED_FILES "/checkpoint-1/checkpoint.manifest",
                           STORED_FILES "/checkpoint-2/checkpoint.manifest"};
    for (int i = 0; i < 3; i++) {
        int64_t length = 0;
        char *sample = file_read(paths[i], &length);
        CHECK(sample);
        if (i) length = strstr(sample, "end crc32c") - sample;
        for (int trial = 0; trial < 5000; trial++) {
            int64_t kept = pick(0, 3) ? length : pick(1, length);
            char *bytes = memcpy(malloc(kept), sample, kept);
            for (int64_t n = pick(0, 3); n > 0; n--)
                bytes[pick(0, kept - 1)] =
                    (char)(n % 2 ? sample[pick(0, length - 1)] : pick(0, 255));
            LLVMFuzzerTestOneInput((const uint8_t *)bytes, kept);
            free(bytes);
        }
        free(sample);
    }
}
