garray_example(out_of_core ARGS 600 2)
