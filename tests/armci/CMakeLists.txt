garray_add_suite(armci LIBRARIES GlobalArrays::armci
  SOURCES support.c running.c model.c sweep.c)
