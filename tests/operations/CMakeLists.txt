garray_add_suite(operations SOURCES matrix.c large.c groups.c listings.c faults.c habits.c
  nan_and_empty.c costs.c
  LIBRARIES GlobalArrays::ga ${CMAKE_DL_LIBS} m
  LAUNCHES 1 3 3-rma 2x2-agent)
