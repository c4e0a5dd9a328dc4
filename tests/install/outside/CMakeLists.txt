# A user's project. It has C++ alone, as many do, and says nothing of MPI.
cmake_minimum_required(VERSION 3.18)
project(Outside CXX)

find_package(GlobalArrays 5.7 REQUIRED)
add_executable(program program.c)
set_source_files_properties(program.c PROPERTIES LANGUAGE CXX)
target_link_libraries(program ${GlobalArrays_LIBRARIES} GlobalArrays::ga++)
find_file(classes ga++.h PATHS ${GlobalArrays_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
