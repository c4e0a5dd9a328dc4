#include "calls.h"

int main(int argc, char **argv) {
    bench_start(argc, argv);
    time_transfers();
    time_queries();
    time_resources();
    time_operations();
    return bench_finish();
}
