# Each case starts the library itself, with the settings that it is about.
garray_add_suite(runtime SOURCES support.c settings.c observing.c heap.c limits.c
  LAUNCHES 1 3 3-rma 2x2-agent
  ENVIRONMENT GARRAY_SOURCE=${PROJECT_SOURCE_DIR})
