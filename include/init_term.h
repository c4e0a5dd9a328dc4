/* Starting and stopping from C++. All are collective. */
#ifndef GARRAY_INIT_TERM_H
#define GARRAY_INIT_TERM_H

#include "ga.h"
#include "macdecls.h"

extern "C++" {
namespace GA {

/* Starts MPI unless it is running, and then the library. A `limit` other than 0 is the most bytes
 * that each rank's arrays may take. */
inline void Initialize(int argc, char *argv[], size_t limit = 0) {
    GA_Initialize_args(argv ? &argc : nullptr, argv ? &argv : nullptr);
    if (limit) GA_Set_memory_limit(limit);
}

/* Also starts MA, with room for that many elements of `type`. */
inline void Initialize(int argc, char *argv[], unsigned long heap, unsigned long stack, int type,
                       size_t limit = 0) {
    Initialize(argc, argv, limit);
    if (!MA_init(type, static_cast<Integer>(stack), static_cast<Integer>(heap)))
        GA_Error("GA::Initialize could not start MA", type);
}

/* Stops the library, and finalizes MPI. Arrays and groups that are left need no destroying. */
inline void Terminate() {
    GA_Terminate();
    MPI_Finalize();
}

} // namespace GA
}

#endif
