garray_example(block_sparse RANKS 3 2x2-rma EXPECT "verified")
