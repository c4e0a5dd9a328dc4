garray_add_suite(tiles SOURCES model.c transfers.c operations.c migration.c files.c
                 LAUNCHES 1 3 2x2-rma 2x2-agent)
