/* Global Arrays: dense arrays that are spread over the ranks of an MPI job, and that any rank can
 * read and update without the help of the others. The calls are declared by topic:
 *
 *   ga-runtime.h     start-up, ranks and nodes, groups, synchronization, reductions, memory
 *   ga-arrays.h      creating arrays, their layouts, and questions about them
 *   ga-transfers.h   put, get, accumulate, gather, scatter, direct access, ghost cells
 *   ga-operations.h  copies, arithmetic, reductions, scans and printing, on arrays and patches
 *   ga-linalg.h      matrix products, linear systems, eigenproblems
 *   ga-sparse.h      sparse arrays
 *   ga-mpi.h         communicators
 *
 * What holds for all of them:
 *
 * - Indices start at 0, and the last axis varies fastest. A patch runs from lo[] to hi[], both
 *   included. It is empty when hi = lo - 1 on some axis.
 * - A local call involves the caller alone. A one-sided call may reach other ranks' data, and needs
 *   nothing from them. Every rank of a group makes a collective call, with the same arguments.
 * - A collective call on an array is collective over the array's group, and acts as a sync of that
 *   group on entry and on return, unless GA_Mask_sync says otherwise.
 * - A scalar passed as `const void *` has the array's element type.
 * - A name that ends in 64 takes int64_t indices. Where GA_X and NGA_X have the same arguments,
 *   they are one call.
 * - A wrong argument prints one line that names the cause, and ends the job.
 */
#ifndef GARRAY_GA_H
#define GARRAY_GA_H

#include "ga-arrays.h"
#include "ga-linalg.h"
#include "ga-mpi.h"
#include "ga-operations.h"
#include "ga-runtime.h"
#include "ga-sparse.h"
#include "ga-transfers.h"

#endif
