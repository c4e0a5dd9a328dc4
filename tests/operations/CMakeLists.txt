garray_add_suite(operations SOURCES matrix.c large.c groups.c listings.c faults.c habits.c
  LAUNCHES 1 3 3-rma 2x2-agent)
