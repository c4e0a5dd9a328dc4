garray_example(migrating_tiles ARGS 128 EXPECT "verified")
