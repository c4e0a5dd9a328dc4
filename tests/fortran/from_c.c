/* What C makes of the handles that Fortran gives it. */
#include "ga-mpi.h"
#include "ga.h"
#include "macdecls.h"

Logical has_element_(const Integer *g, const Integer *i, const Integer *j, const double *expected) {
    const int index[2] = {(int)*i, (int)*j}, ld = 1;
    double value;
    NGA_Get((int)*g, index, index, &value, &ld);
    return value == *expected;
}

Logical starts_with_(const Integer *handle, const double *expected) {
    const double *block;
    return MA_get_pointer(*handle, &block) && block[0] == *expected;
}

Logical is_world_(const Integer *comm) {
    int likeness;
    MPI_Comm_compare(MPI_Comm_f2c((MPI_Fint)*comm), MPI_COMM_WORLD, &likeness);
    return likeness == MPI_CONGRUENT;
}
