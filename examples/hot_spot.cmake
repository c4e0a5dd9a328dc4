garray_example(hot_spot SOURCES hot_spot/main.c hot_spot/flame.c ARGS 120)
