garray_add_suite(gax SOURCES calls.c LAUNCHES 1 3 3-rma 2x2-agent)
