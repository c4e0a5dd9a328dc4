#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "eaf.h"
#include "tests/support/harness.h"

static const char *own_name(void) {
    static char name[64];
    snprintf(name, sizeof name, "eaf-%d-%d", test_rank, (int)getpid());
    return name;
}

static void check_refusal(int status, const char *part) {
    char message[80];
    CHECK(status != 0);
    EAF_Errmsg(status, message);
    CHECK_CONTAINS(message, part);
}

static double length_of(int file) {
    eaf_off_t length = -1;
    CHECK_EQ(EAF_Length(file, &length), 0);
    return length;
}

TEST(eaf_files_on_disk_and_in_memory_match_a_model) {
    enum { SIZE = 5000 };
    for (int in_memory = 0; in_memory < 2; in_memory++) {
        char model[SIZE] = {0}, piece[SIZE];
        int file, request, pending, mode = in_memory ? 1 : EAF_RW;
        int64_t length = 0;
        for (int round = 0; round < 50; round++) {
            int64_t at = test_random_int(&test_own_rng, 0, SIZE - 1);
            int64_t bytes = test_random_int(&test_own_rng, 1, SIZE - at);
            memset(model + at, round + 1, bytes);
            if (at + bytes > length) length = at + bytes;
            CHECK_EQ(EAF_Open(own_name(), mode, &file), 0);
            CHECK_EQ(EAF_Awrite(file, (double)at, model + at, bytes, &request), 0);
            CHECK(EAF_Probe(request, &pending) == 0 && EAF_Wait(file, request) == 0);
            CHECK_EQ(length_of(file), length);
            CHECK(EAF_Aread(file, 0, piece, length, &request) == 0 && EAF_Wait(file, request) == 0);
            CHECK(memcmp(piece, model, length) == 0);
            CHECK(EAF_Eof(EAF_Read(file, 1, piece, length)));
            CHECK_EQ(EAF_Close(file), 0);
        }
        CHECK_EQ(access(own_name(), F_OK) != 0, in_memory);
        CHECK(EAF_Delete(own_name()) == 0 && EAF_Open(own_name(), mode, &file) == 0);
        CHECK_EQ(length_of(file), 0);
        CHECK(EAF_Truncate(file, 129) == 0 && length_of(file) == 129);
        CHECK(EAF_Close(file) == 0 && EAF_Delete(own_name()) == 0 && EAF_Delete(own_name()) == 0);
    }
}

TEST(eaf_reaches_past_4_gib) {
    int file;
    char text[4];
    CHECK(EAF_Open(own_name(), EAF_RW, &file) == 0 && EAF_Delete(own_name()) == 0);
    CHECK(EAF_Write(file, 5e9, "far", 4) == 0 && EAF_Read(file, 5e9, text, 4) == 0);
    CHECK_STR_EQ(text, "far");
    CAPTURE(stdout, EAF_Print_stats(file));
    CHECK_CONTAINS(test_captured(), "5000000004 bytes");
    CHECK_EQ(EAF_Close(file), 0);
}

TEST(eaf_explains_each_refusal) {
    int file;
    char byte = 0;
    check_refusal(EAF_Open(own_name(), EAF_R, &file), "No such file");
    check_refusal(EAF_Open(own_name(), 0, &file), "mode");
    CHECK_EQ(EAF_Open(own_name(), EAF_W, &file), 0);
    check_refusal(EAF_Read(file, 0, &byte, 1), "writing only");
    check_refusal(EAF_Write(file, -1, &byte, 1), "offset");
    check_refusal(EAF_Write(file, NAN, &byte, 1), "offset");
    CHECK(EAF_Close(file) == 0 && EAF_Open(own_name(), EAF_R, &file) == 0);
    check_refusal(EAF_Write(file, 0, &byte, 1), "reading only");
    CHECK(EAF_Close(file) == 0 && EAF_Delete(own_name()) == 0);
    check_refusal(EAF_Close(file), "handle");
    CHECK_EQ(EAF_Open(own_name(), 1, &file), 0);
    check_refusal(EAF_Write(file, 1 << 20, &byte, 1), "outgrow");
    CHECK(EAF_Close(file) == 0 && EAF_Delete(own_name()) == 0);
}

TEST(eaf_stat_needs_the_folder_but_not_the_file) {
    long free_mib = -1;
    char kind[8];
    CHECK(EAF_Stat("no-such-file", &free_mib, kind, sizeof kind) == 0 && free_mib > 0);
    CHECK_EQ(EAF_Stat("./no-such-file", &free_mib, kind, sizeof kind), 0);
    check_refusal(EAF_Stat("no-such-folder/file", &free_mib, kind, sizeof kind), "No such file");
    check_refusal(EAF_Stat("no-such-folder/", &free_mib, kind, sizeof kind), "No such file");
}
