# Debian's Global Arrays returns wrong data on its MPICH, so only Open MPI is compared.
find_library(DEBIAN_GA_LIBRARY ga-openmpi)
find_library(DEBIAN_ARMCI_LIBRARY armci-openmpi)
if(NOT (DEBIAN_GA_LIBRARY AND DEBIAN_ARMCI_LIBRARY AND GARRAY_MPI_FAMILY STREQUAL "openmpi")
   OR NOT MPI_C_LIBRARIES MATCHES "^/usr/lib/" OR GA_SANITIZE OR NOT GA_INTEGER_BYTES EQUAL 8)
  add_test(NAME differential COMMAND echo "skipped: needs Debian's libglobalarrays-dev and Open MPI")
  set_tests_properties(differential PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
  return()
endif()

set(sources layouts.c main.c operations.c runtime.c transfers.c)
add_executable(transcript-garray ${sources})
target_link_libraries(transcript-garray PRIVATE GlobalArrays::ga)

# Without our include path, <ga.h> is Debian's.
add_executable(transcript-debian ${sources})
target_link_libraries(transcript-debian PRIVATE ${DEBIAN_GA_LIBRARY} ${DEBIAN_ARMCI_LIBRARY}
  ${GARRAY_LINALG_LIBRARIES} -l:libgfortran.so.5 mpi_mpifh MPI::MPI_C m)

foreach(target transcript-garray transcript-debian)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endforeach()
add_test(NAME differential COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare ${GARRAY_LAUNCH}
  $<TARGET_FILE:transcript-garray> $<TARGET_FILE:transcript-debian>)
set_tests_properties(differential PROPERTIES TIMEOUT 300)
