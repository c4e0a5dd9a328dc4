garray_example(poisson)
