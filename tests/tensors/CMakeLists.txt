garray_add_suite(tensors
  SOURCES ../linalg/model.c ../linalg/arrays.c model.c formulas.c block_sparse.c bad_input.c
  LIBRARIES GlobalArrays::ga m
  LAUNCHES 1 2 3 4 2x2-rma 2x2-agent)
foreach(bits 128 256)
  garray_add_launches(tensors-${bits} COMMAND test-tensors random_formulas large_*
    LAUNCHES 1 ENVIRONMENT GA_VECTOR_BITS=${bits})
endforeach()
garray_add_launches(tensors-soak COMMAND test-tensors soak_tensors
  LAUNCHES 3 6 2x2-rma LABELS soak TIMEOUT 86400)
