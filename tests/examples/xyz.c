/* The scf example's reader, on files as people save them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "examples/scf/molecule.h"
#include "tests/support/harness.h"

static molecule m;

static bool read_bytes(const char *bytes, size_t length) {
    char path[] = "scf-test-XXXXXX";
    int file = mkstemp(path);
    CHECK(file >= 0);
    CHECK_EQ(write(file, bytes, length), length);
    close(file);
    bool ok;
    memset(&m, 0, sizeof m);
    test_context("%.60s", bytes);
    CAPTURE(stderr, ok = molecule_read(path, &m));
    unlink(path);
    return ok;
}

static void check_refused(const char *bytes, size_t length, const char *cause) {
    CHECK(!read_bytes(bytes, length));
    CHECK_CONTAINS(test_captured(), cause);
    CHECK(strchr(test_captured(), '\n')[1] == '\0');
}

TEST(spellings_of_one_molecule) {
    static const char *const files[] = {
        "3\ncomment\nH 0 0 0\nHe 1.5 -2 0.25\nH 0 0 1\n",
        "3\r\ncomment\r\nH 0 0 0\r\nHe 1.5 -2 0.25\r\nH 0 0 1\r\n\r\n \r\n",
        "3\rcomment\rH 0 0 0\rHe 1.5 -2 0.25\rH 0 0 1\r",
        "\357\273\2773\n\nh\t0\t0\t0\t\nHE\t1.5\t-2\t.25\n\th 0 0 1",
        "\n  3 atoms\nH 9 9 9\n1 0 0 0\n\n2 +1.5 -2. 2.5e-1\n1 0 0 1 # last\n",
        "3\n# \305ngstr\366m\nH1 0 0 0\nhe1 0.15D+01 -2d0 0.25\nH2 0 0 1\n",
        "3\nProperties=species:S:1:pos:R:3:q:R:1\nH 0 0 0 7\nHe 1.5 -2 0.25 7\nH 0 0 1 7\n",
    };
    static const double angstrom[3][3] = {{0, 0, 0}, {1.5, -2, 0.25}, {0, 0, 1}};
    for (size_t f = 0; f < sizeof files / sizeof *files; f++) {
        CHECK_MSG(read_bytes(files[f], strlen(files[f])), "%s", test_captured());
        CHECK_EQ(m.count, 3);
        for (int i = 0; i < 3; i++) {
            CHECK_EQ(m.atoms[i].charge, i == 1 ? 2 : 1);
            for (int axis = 0; axis < 3; axis++)
                CHECK_NEAR(m.atoms[i].position[axis], angstrom[i][axis] * 1.889725989, 1e-14);
        }
    }
}

TEST(faults_are_named) {
    static const char *const files[][2] = {
        {"", "the file is empty"},
        {"H 0 0 0\nH 0 0 1\n", "line 1: expected the number of atoms, but found 'H'"},
        {"2 0 0 0\n2 0 0 1\n", "line 1: expected the number of atoms"},
        {"0\n\n", "line 1: the atom count is 0, but must be 1 to 10000"},
        {"99999999999999999999\n\n", "must be 1 to 10000"},
        {"2\n", "the atom count is 2, but the lines after the comment line hold 0"},
        {"2\nH 0 0 0\nH 0 0 1\n",
         "the atom count is 2, but the lines after the comment line hold 1"},
        {"1\n\nHe 0 0 0\nHe 0 0 1\n", "line 4: the atom count is 1, but more lines follow"},
        {"2\n\nH 0 0 0\nLi 0 0 1\n", "line 4: unknown element 'Li'"},
        {"1\n\nHg 0 0 0\n", "unknown element 'Hg'"},
        {"1\n\n12 0 0 0\n", "unknown element '12'"},
        {"2\n\nH 0 0 0\nHe 0 0 1\n", "an odd number of electrons (3)"},
        {"1\n\nHe 0 0\n", "line 3: expected 4 fields"},
        {"1\n\nHe 2.0 0 0 0\n", "line 3: expected 4 fields"},
        {"1\n\nHe 0 0 0,74\n", "line 3: the coordinate '0,74' is not a number"},
        {"1\n\nHe 0 nan 0\n", "the coordinate 'nan' is not a number"},
        {"1\n\nHe 1e999 0 0\n", "the coordinate 1e999 is beyond"},
        {"2\n\nH 1 2 3\nH 1 2 3\n", "line 4: atoms 1 and 2 are less than 0.01 angstrom apart"},
    };
    for (size_t f = 0; f < sizeof files / sizeof *files; f++)
        check_refused(files[f][0], strlen(files[f][0]), files[f][1]);
}

TEST(other_kinds_of_file_are_refused) {
    static const char utf16[] = {'\xFF', '\xFE', '1', 0, '\n', 0};
    char endless[5000];
    memset(endless, '1', sizeof endless);
    check_refused(utf16, sizeof utf16, "save the file as UTF-8");
    check_refused(endless, sizeof endless, "line 1: the line is longer than 4096 bytes");
    CAPTURE(stderr, CHECK(!molecule_read(".", &m)));
    CHECK_CONTAINS(test_captured(), "Is a directory");
}
