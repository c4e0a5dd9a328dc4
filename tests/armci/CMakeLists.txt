add_library(armci-test-support OBJECT support.c model.c)
target_link_libraries(armci-test-support PUBLIC harness GlobalArrays::armci)

garray_add_suite(armci LIBRARIES armci-test-support
  SOURCES running.c bad_input.c extensions.c groups.c memory.c messages.c network.c promises.c
  signals.c sweep.c)
garray_add_launches(armci-placed COMMAND test-armci
  LAUNCHES 4x2-agent 4x2-rma 3x3,1,2-agent 3x3,1,2-rma LABELS slow)
# Past eight ranks on a node, its collectives go through its leader.
set(collectives test-armci "reductions_*" "scopes_*" "promise_4_*")
garray_add_launches(armci-crowded COMMAND ${collectives} LAUNCHES 10)
garray_add_launches(armci-crowded COMMAND ${collectives} LAUNCHES 2x9,1-agent LABELS slow)
garray_add_launches(armci-supply COMMAND test-armci groups_until_the_supply_ends
  LAUNCHES 2 LABELS slow)
garray_add_launches(armci-soak COMMAND test-armci soak
  LAUNCHES 3 2x2-rma 2x2-agent MPICH_LAUNCHES 3-rma 2x2-mixed LABELS soak TIMEOUT 86400)

garray_add_suite(armci-threads LIBRARIES armci-test-support SOURCES running.c threads.c
  LAUNCHES 2-threads 3-agent MPICH_LAUNCHES 3-rma-threads 3-mixed
  OPENMPI_LAUNCHES 3-unaided LABELS threads)

garray_add_suite(armci-paused LIBRARIES armci-test-support SOURCES running.c paused.c
  LAUNCHES 4x1-agent 4-agent-apart TIMEOUT 60)
garray_add_launches(armci-paused COMMAND test-armci-paused "one_get_*" LAUNCHES 4x1-rma TIMEOUT 60)

garray_add_suite(armci-quirks LIBRARIES GlobalArrays::armci
  SOURCES quirks.c ${PROJECT_SOURCE_DIR}/armci/platform/quirks.c LAUNCHES 1)

garray_add_suite(armci-life LIBRARIES armci-test-support SOURCES life.c
  LAUNCHES 3 3-rma 2x2-agent MPICH_LAUNCHES 2x2-mixed OPENMPI_LAUNCHES 3-unaided)

add_executable(armci-without-mpi without_mpi.c)
target_link_libraries(armci-without-mpi PRIVATE GlobalArrays::armci)
garray_add_launches(armci-without-mpi COMMAND armci-without-mpi LAUNCHES 0 2x1)
garray_add_launches(armci-without-mpi-classic COMMAND armci-without-mpi classic LAUNCHES 3-rma)

garray_add_suite(armci-arrays LIBRARIES armci-test-support GlobalArrays::ga SOURCES with_arrays.c
  LAUNCHES 2 2x1-rma 3x2,1,2-agent)
garray_add_launches(armci-arrays-placed COMMAND test-armci-arrays
  LAUNCHES 4x2-agent 4x2-rma 3x3,1,2-rma LABELS slow)

garray_add_suite(armci-costs LIBRARIES armci-test-support GlobalArrays::ga SOURCES costs.c
  LAUNCHES 2x2-rma 4x2-agent)
garray_add_launches(armci-costs COMMAND test-armci-costs
  LAUNCHES 2x2-agent 6x1-agent 8x1-agent 16x1-agent 4x2-rma 8x1-rma 16x1-rma LABELS slow)
