#include "yardstick.h"

int main(int argc, char **argv) {
    bench_start(argc, argv);
    time_patches();
    time_counters();
    time_collectives();
    time_points();
    time_ghosts();
    time_algebra();
    time_tasks();
    return bench_finish();
}
