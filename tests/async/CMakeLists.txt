add_library(async-test-support OBJECT support.c)
target_link_libraries(async-test-support PUBLIC harness GlobalArrays::ga)

garray_add_suite(async LIBRARIES async-test-support
  SOURCES atomics.c bad_input.c calls.c collectives.c futures.c life.c notified.c pointers.c
          stalls.c
  LAUNCHES 1 3 3-rma 2x2-rma 2x2-agent MPICH_LAUNCHES 2x2-mixed OPENMPI_LAUNCHES 3-unaided)
garray_add_launches(async-placed COMMAND test-async
  LAUNCHES 4 4x2-agent 3x3,1,2-rma LABELS slow)

garray_add_suite(async-threads LIBRARIES async-test-support SOURCES threads.c
  LAUNCHES 2-threads 3-agent-apart MPICH_LAUNCHES 3-rma-threads 3-mixed
  OPENMPI_LAUNCHES 3-unaided LABELS threads)
