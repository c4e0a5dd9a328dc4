# garray_example(NAME [SOURCES file...]        in place of NAME.c
#                [LIBRARIES target...]         beside libga
#                [ARGS arg...]                 for the test
#                [RANKS launch...]             by default 1, 3 and 2x2-rma
#                [MPICH_LAUNCHES ...] [ENVIRONMENT ...] [LABELS ...] [EXPECT regex])
#
# Builds examples/NAME, and tests that it ends with status 0. Every .cmake file here is read too.
function(garray_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXPECT"
    "SOURCES;LIBRARIES;ARGS;RANKS;MPICH_LAUNCHES;ENVIRONMENT;LABELS")
  if(NOT arg_SOURCES)
    set(arg_SOURCES ${name}.c)
  endif()
  if(NOT arg_RANKS)
    set(arg_RANKS 1 3 2x2-rma)
  endif()
  if(DEFINED arg_EXPECT)
    set(expectation EXPECT "${arg_EXPECT}")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE GlobalArrays::ga ${arg_LIBRARIES} m)
  garray_add_launches(example.${name} COMMAND ${name} ${arg_ARGS} LAUNCHES ${arg_RANKS}
    MPICH_LAUNCHES ${arg_MPICH_LAUNCHES} ENVIRONMENT ${arg_ENVIRONMENT} LABELS ${arg_LABELS}
    ${expectation})
endfunction()

garray_example(hello)
garray_example(heat RANKS 1 3 4 2x2-rma)
garray_example(views)
garray_example(armci_ring)

# tests/examples checks its energies.
file(GLOB scf_sources CONFIGURE_DEPENDS scf/*.c)
garray_example(scf SOURCES ${scf_sources} ARGS --help RANKS 2)
target_compile_options(scf PRIVATE -fno-math-errno)

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  garray_example(threads LIBRARIES OpenMP::OpenMP_C RANKS 1 3 MPICH_LAUNCHES 2x2-rma
    ENVIRONMENT OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
endif()

file(GLOB more_examples CONFIGURE_DEPENDS *.cmake)
foreach(example IN LISTS more_examples)
  include(${example})
endforeach()
