# The cases gups and jacobi time the examples' own code.
set(examples ${PROJECT_SOURCE_DIR}/examples)
add_executable(bench_async main.c messages.c gups.c jacobi.c
  ${examples}/gups/updates.c ${examples}/jacobi_notify/block.c)
set_target_properties(bench_async PROPERTIES OUTPUT_NAME async)
target_include_directories(bench_async PRIVATE ${examples})
target_link_libraries(bench_async PRIVATE bench-timing)
