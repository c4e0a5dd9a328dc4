#include "cases.h"

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (GA_Nnodes() != 2) GA_Error("this benchmark needs two ranks", 1);
    if (bench_wanted("notify")) time_notifications();
    for (int n = 8; n <= 32; n *= 2)
        if (bench_wanted("jacobi.%d", n)) time_jacobi(n);
    for (int power = 20; power <= 26; power += 6)
        if (bench_wanted("gups.%d", power)) time_gups(power);
    time_calls();
    return bench_finish();
}
