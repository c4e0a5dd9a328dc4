# pair_counters.c is built in, so that a test can give it few enough slots to run out.
garray_add_suite(sync LIBRARIES armci-test-support
  SOURCES ../armci/running.c counters.c mutexes.c pairs.c unaligned.c
          ${PROJECT_SOURCE_DIR}/armci/sync/notification.c
          ${PROJECT_SOURCE_DIR}/armci/sync/pair_counters.c
  LAUNCHES 3 3-rma 2x2-rma 2x2-agent MPICH_LAUNCHES 2x2-mixed OPENMPI_LAUNCHES 3-unaided)
garray_add_launches(sync-placed COMMAND test-sync LAUNCHES 1 8 4x2-agent 4x1-rma LABELS slow)

garray_add_suite(sync-threads LIBRARIES armci-test-support SOURCES ../armci/running.c threads.c
  LAUNCHES 2-threads 3-agent MPICH_LAUNCHES 3-rma-threads
  OPENMPI_LAUNCHES 3-unaided LABELS threads)

garray_add_suite(sync-costs LIBRARIES armci-test-support SOURCES ../armci/running.c costs.c
  LAUNCHES 4-agent-apart)
