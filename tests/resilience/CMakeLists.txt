add_executable(test-kills kills.c)
target_include_directories(test-kills PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test-kills PRIVATE GlobalArrays::ga)
