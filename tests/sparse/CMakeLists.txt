# libga hides the parser, so the fuzzer compiles its own.
set(parser ${PROJECT_SOURCE_DIR}/ga/io/market_text.c)

garray_add_suite(sparse SOURCES model.c classic.c faults.c market.c products.c solvers.c
  LIBRARIES GlobalArrays::ga Threads::Threads m
  LAUNCHES 1 3 3-rma 2x2-agent)

add_custom_target(fuzz-market
  COMMAND clang -g -O1 -D_GNU_SOURCE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
          -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include ${parser}
          ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_market.c $<TARGET_LINKER_FILE:armci>
          -Wl,-rpath,$<TARGET_FILE_DIR:armci> -o fuzz-market-text
  COMMAND ${CMAKE_COMMAND} -E make_directory corpus
  COMMAND ./fuzz-market-text -max_total_time=30 -max_len=512 corpus ${CMAKE_CURRENT_SOURCE_DIR}/samples
  DEPENDS armci USES_TERMINAL VERBATIM)
