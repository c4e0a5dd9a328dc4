/* Prints, as a CMake list, how the functions of probe_results.f return their values. */
#include <stdio.h>

/* A compiler that returns COMPLEX as C does sees only the first argument, and leaves it alone. */
void samez_(float _Complex *result, const float _Complex *z);
float half_(void);

int main(void) {
    float _Complex result = 0, z = 1;
    samez_(&result, &z);
    if (result == z) printf("FORTRAN_COMPLEX_BY_ARGUMENT;");
    if (half_() != 0.5F) printf("FORTRAN_REAL_AS_DOUBLE");
    return 0;
}
