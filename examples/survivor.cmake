# tests/resilience runs it, where MPI has ULFM.
add_executable(survivor survivor.c)
target_link_libraries(survivor PRIVATE GlobalArrays::ga)
