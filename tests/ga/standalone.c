/* A program that runs without a launcher, and leaves it to the library to start MPI. */
#include "tests/ga/helpers.h"

int main(int argc, char **argv) {
    CHECK(GA_Nodeid() == 0 && GA_Nnodes() == 0);
    for (int life = 0; life < 2; life++) {
        GA_Initialize_args(&argc, &argv);
        CHECK_EQ(GA_Nnodes(), 1);
        int g_a = new_vector(C_LONG, 3);
        add_long(g_a, 2, 5);
        CHECK_EQ(GA_Ldot(g_a, g_a), 25);
        GA_Terminate();
    }
    return MPI_Finalize();
}
