garray_add_suite(views SOURCES model.c apply.c boundaries.c reductions.c selections.c
  LIBRARIES GlobalArrays::ga m
  LAUNCHES 1 3 4 3-rma 2x2-agent)
