garray_add_suite(faults SOURCES many.c huge.c hostile.c ../ga/suite.c
  LAUNCHES 3 2x1-rma 2x1-agent)

# These need about 5 GiB of memory.
garray_add_launches(faults-huge COMMAND test-faults "huge_*"
  LAUNCHES 2 2x1-rma 2x1-agent MPICH_LAUNCHES 2x1-mixed LABELS slow TIMEOUT 900)

foreach(case crowded killed small-shm)
  add_test(NAME faults-${case} COMMAND
    ${CMAKE_CURRENT_SOURCE_DIR}/run-confined ${case} ${GARRAY_LAUNCH} $<TARGET_FILE:test-faults>)
  set_tests_properties(faults-${case} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()
