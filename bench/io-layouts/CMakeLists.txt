add_executable(bench_io-layouts main.c ${PROJECT_SOURCE_DIR}/examples/hot_spot/flame.c)
set_target_properties(bench_io-layouts PROPERTIES OUTPUT_NAME io-layouts)
target_include_directories(bench_io-layouts PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_io-layouts PRIVATE bench-timing)
