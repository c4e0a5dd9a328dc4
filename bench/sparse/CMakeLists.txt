add_executable(bench_sparse main.c matrices.c garray.c petsc.c)
set_target_properties(bench_sparse PROPERTIES OUTPUT_NAME sparse)
target_link_libraries(bench_sparse PRIVATE bench-timing)

# Debian's PETSc is built for Open MPI. Without it, the suite has no baseline.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND AND GARRAY_MPI_FAMILY STREQUAL "openmpi")
  pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
endif()
if(PETSC_FOUND)
  target_compile_definitions(bench_sparse PRIVATE BENCH_PETSC)
  target_link_libraries(bench_sparse PRIVATE PkgConfig::PETSC)
endif()
