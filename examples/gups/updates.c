#include "updates.h"

#include "../example.h"

static uint64_t multiply(uint64_t a, uint64_t b) {
    uint64_t product = 0;
    for (; b; b >>= 1, a = next_number(a))
        if (b & 1) product ^= a;
    return product;
}

uint64_t nth_number(uint64_t n) {
    uint64_t number = 1;
    for (uint64_t square = 2; n; n >>= 1, square = multiply(square, square))
        if (n & 1) number = multiply(number, square);
    return number;
}

uint64_t update_table(int table, int64_t words, uint64_t number, int64_t count) {
    uint64_t numbers[LOOK_AHEAD];
    int64_t subscripts[LOOK_AHEAD];
    for (; count > 0; count -= LOOK_AHEAD) {
        int64_t now = count < LOOK_AHEAD ? count : LOOK_AHEAD;
        for (int64_t i = 0; i < now; i++) {
            numbers[i] = number = next_number(number);
            subscripts[i] = (int64_t)number & (words - 1);
        }
        must(GAX_Atomics(ARMCIX_XOR, table, subscripts, now, numbers, NULL, NULL, NULL));
    }
    return number;
}
