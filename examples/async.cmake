set(async_launches RANKS 1 3 2x2-agent 3-rma EXPECT "(^|\n)verified")
garray_example(hash_table ${async_launches} ARGS 20000)
garray_example(gups SOURCES gups/main.c gups/updates.c ${async_launches} ARGS 14)
garray_example(jacobi_notify SOURCES jacobi_notify/main.c jacobi_notify/block.c ${async_launches}
  ARGS 40)
garray_example(tree_search ${async_launches} ARGS 300)
