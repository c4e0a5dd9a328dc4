/* TCGMSG and SF, which need every rank. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "msgtypesc.h"
#include "sf.h"
#include "tcgmsg.h"
#include "tests/support/harness.h"

void suite_set_up(void) { tcg_alt_pbegin(NULL, NULL); }

static long next_node(void) { return (test_rank + 1) % test_size; }
static long previous_node(void) { return (test_rank + test_size - 1) % test_size; }

TEST(tcgmsg_messages_are_matched_by_type) {
    long first = 100 + test_rank, second = 200 + test_rank, got[2] = {0}, length, from;
    CHECK(tcg_nodeid() == test_rank && tcg_nnodes() == test_size);
    CHECK(!tcg_probe(9, -1));
    tcg_snd(1 | MSGINT, &first, sizeof first, next_node(), 0);
    tcg_snd(2, &second, sizeof second, next_node(), 0);
    while (!tcg_probe(2, previous_node())) continue;
    tcg_rcv(2, got, sizeof got, &length, -1, &from, 1);
    CHECK(got[0] == 200 + from && from == previous_node() && length == sizeof second);
    tcg_rcv(1 | MSGINT, got, sizeof got, &length, previous_node(), &from, 0);
    tcg_waitcom(previous_node());
    CHECK_EQ(got[0], 100 + previous_node());
    tcg_waitcom(-1);
}

TEST(tcgmsg_counts_its_messages) {
    CAPTURE(stdout, tcg_stats());
    CHECK_CONTAINS(test_captured(), "sent 2 messages, 16 bytes, and received 2, 24 bytes");
}

TEST(tcgmsg_random_numbers_are_those_of_the_c_library_but_apart) {
    tcg_srand48(5);
    srandom(5);
    for (int i = 0; i < 100; i++) CHECK_NEAR(tcg_drand48(), (double)random() / 0x1p31, 0);
}

TEST(tcgmsg_receives_from_any_node_what_has_come_without_waiting) {
    long sent = 100 + test_rank, got = 0, length, from;
    tcg_snd(8, &sent, sizeof sent, next_node(), 0);
    while (!tcg_probe(8, -1)) continue;
    tcg_rcv(8, &got, sizeof got, &length, -1, &from, 0);
    tcg_waitcom(-1);
    CHECK_EQ(got, 100 + previous_node());
}

TEST(tcgmsg_refuses_a_message_that_outgrows_its_buffer) {
    static char sent[16] = "sixteen bytes", got[16];
    long length, from;
    tcg_snd(7, sent, sizeof sent, next_node(), 0);
    EXPECT_FATAL(tcg_rcv(7, got, 8, &length, previous_node(), &from, 1), "has 16 bytes, but");
    EXPECT_FATAL(tcg_rcv(7, got, 15, &length, -1, &from, 1), "the buffer has 15");
    EXPECT_FATAL(tcg_rcv(7, got, 14, &length, -1, &from, 0), "the buffer has 14");
    tcg_rcv(7, got, sizeof got, &length, previous_node(), &from, 1);
    CHECK_STR_EQ(got, sent);
    tcg_waitcom(-1);
}

TEST(tcgmsg_collectives) {
    long counts[2] = {test_rank + 1, 1};
    double values[2] = {-test_rank, 0.5};
    char word[4] = "no";
    if (test_rank == test_size - 1) strcpy(word, "yes");
    tcg_brdcst(3, word, sizeof word, test_size - 1);
    tcg_igop(4, counts, 2, "+");
    tcg_dgop(5, values, 2, "absmax");
    tcg_synch(6);
    CHECK_STR_EQ(word, "yes");
    CHECK(counts[0] == test_size * (test_size + 1) / 2 && counts[1] == test_size);
    CHECK(values[0] == test_size - 1 && values[1] == 0.5);
}

TEST(tcgmsg_counter_gives_each_value_once_and_restarts) {
    enum { TASKS = 200 };
    for (int round = 0; round < 3; round++) {
        long taken[TASKS] = {0};
        for (long task; (task = tcg_nxtval(test_size)) < TASKS;) taken[task]++;
        tcg_nxtval(-test_size);
        tcg_igop(1, taken, TASKS, "+");
        for (int task = 0; task < TASKS; task++) CHECK_EQ(taken[task], 1);
    }
}

TEST(tcgmsg_sizes_and_errors) {
    char byte = 0;
    CHECK(tcg_mdtob(3) == 24 && tcg_mitob(3) == 3 * sizeof(Integer));
    CHECK(tcg_mdtoi(3) == 24 / sizeof(Integer) && tcg_mitod(3) == (sizeof(Integer) == 8 ? 3 : 2));
    long hundredths = tcg_mtime();
    CHECK(hundredths >= 0 && (double)hundredths <= 100 * tcg_time());
    EXPECT_FATAL(tcg_snd(1, &byte, 1, test_size, 1), "tcg_snd: rank");
    EXPECT_FATAL(tcg_snd(1, &byte, -1, 0, 1), "a length of -1");
    EXPECT_FATAL(tcg_probe(-5, 0), "type -5");
    EXPECT_FATAL(tcg_dgop(1, NULL, 0, "plus"), "plus");
    EXPECT_FATAL(tcg_error("out of luck", 7), "out of luck (code 7)");
}

TEST(sf_ranks_read_what_others_wrote) {
    int file, requests[2], suffix = (int)getpid();
    long mine = 1000 + test_rank, theirs = 0;
    char name[32], message[80];
    tcg_brdcst(1, &suffix, sizeof suffix, 0);
    snprintf(name, sizeof name, "shared.%d", suffix);

    CHECK_EQ(SF_Create_suffix("shared", 1e6, 1e6, 8, &file, suffix), 0);
    CHECK_EQ(SF_Write(file, 8.0 * test_rank, 8, (char *)&mine, &requests[0]), 0);
    CHECK(SF_Wait(&requests[0]) == 0 && SF_Close(file) == 0);
    SF_Errmsg(SF_Read(file, 0, 8, (char *)&theirs, &requests[1]), message);
    CHECK_CONTAINS(message, "closed");
    CHECK(SF_Open(file) == 0 && SF_Fsync(file) == 0 && SF_Rwtor(file) == 0);
    tcg_synch(2);

    CHECK_EQ(SF_Read(file, 8.0 * (double)next_node(), 8, (char *)&theirs, &requests[1]), 0);
    CHECK(SF_Waitall(requests, 2) == 0 && theirs == 1000 + next_node());
    SF_Errmsg(SF_Write(file, 0, 8, (char *)&mine, &requests[0]), message);
    CHECK_CONTAINS(message, "reading only");
    CHECK(access(name, F_OK) == 0 && SF_Destroy(file) == 0 && access(name, F_OK) != 0);
    CHECK(SF_Open(file) != 0 && SF_Create("no-such-folder/shared", 0, 0, 0, &file) != 0);
}

TEST(sf_create_waits_for_a_rank_that_removes_the_old_file) {
    int file, request, suffix = (int)getpid();
    long mine = 1000 + test_rank, theirs = 0;
    char name[32];
    tcg_brdcst(1, &suffix, sizeof suffix, 0);
    snprintf(name, sizeof name, "stale.%d", suffix);
    if (test_rank == 0) CHECK_EQ(close(creat(name, 0600)), 0);
    tcg_synch(2);
    if (test_rank == 0) CHECK(usleep(50000) == 0 && unlink(name) == 0);

    CHECK_EQ(SF_Create(name, 1e6, 1e6, 8, &file), 0);
    CHECK_EQ(SF_Write(file, 8.0 * test_rank, 8, (char *)&mine, &request), 0);
    tcg_synch(3);
    int status = SF_Read(file, 8.0 * (double)next_node(), 8, (char *)&theirs, &request);
    CHECK_EQ(SF_Destroy(file), 0);
    CHECK(status == 0 && theirs == 1000 + next_node());
}
