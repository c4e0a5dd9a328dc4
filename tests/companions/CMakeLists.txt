garray_add_suite(companions SOURCES ma.c eaf.c messages.c LAUNCHES 1 3 2x2-rma 2x2-agent)
