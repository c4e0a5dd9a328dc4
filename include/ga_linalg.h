/* BLAS++ and LAPACK++, for programs such as TAMM that reach them through Global Arrays. Garray
 * doesn't use them, so install them yourself; the CMake package then passes them on. */
#ifndef GARRAY_GA_LINALG_PP_H
#define GARRAY_GA_LINALG_PP_H

#include <blas.hh>
#include <lapack.hh>

#endif
