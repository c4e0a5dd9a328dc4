add_executable(bench_linalg_lowest main.c)
set_target_properties(bench_linalg_lowest PROPERTIES OUTPUT_NAME linalg_lowest)
target_link_libraries(bench_linalg_lowest PRIVATE bench-timing)

# Debian's ELPA is built for Open MPI. Without it, the suite lacks that baseline.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND AND GARRAY_MPI_FAMILY STREQUAL "openmpi" AND GA_BLAS_INTEGER_BYTES EQUAL 4)
  pkg_check_modules(ELPA QUIET IMPORTED_TARGET elpa)
endif()
if(ELPA_FOUND)
  target_compile_definitions(bench_linalg_lowest PRIVATE BENCH_ELPA)
  target_link_libraries(bench_linalg_lowest PRIVATE PkgConfig::ELPA)
endif()
