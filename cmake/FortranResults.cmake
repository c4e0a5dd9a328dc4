# How the Fortran compiler returns the value of a function. The classic calls are written in C, so
# they must be told. Without a Fortran compiler they do as GNU Fortran does.

include(CheckLanguage)
if(SKBUILD)
  return()
endif()
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
  return()
endif()
enable_language(Fortran)

# With -ff2c, GNU Fortran would otherwise call ga_sync__.
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND CMAKE_Fortran_FLAGS MATCHES "-ff2c")
  string(APPEND CMAKE_Fortran_FLAGS " -fno-second-underscore")
  set(GARRAY_FORTRAN_CONVENTION -ff2c -fno-second-underscore)
endif()

# Sets `result` to the macros that ga/api/fortran/fortran.h needs, with these further Fortran flags.
function(garray_find_fortran_results result flags)
  string(APPEND CMAKE_Fortran_FLAGS " ${flags}")
  set(probe ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe_results)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/probe-results)
  try_compile(probe_built ${CMAKE_CURRENT_BINARY_DIR} SOURCES ${probe}.c ${probe}.f
    OUTPUT_VARIABLE output COPY_FILE ${program})
  if(probe_built)
    execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${program}
      RESULT_VARIABLE status OUTPUT_VARIABLE output)
  endif()
  if(NOT probe_built OR NOT status EQUAL 0)
    message(FATAL_ERROR "C can't call a function that ${CMAKE_Fortran_COMPILER} compiled. Its "
      "names must be in lower case, and end in an underscore.\n${status} ${output}")
  endif()
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

if(DEFINED GA_FORTRAN_RESULTS)
  set(results ${GA_FORTRAN_RESULTS})
elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" OR GARRAY_FORTRAN_CONVENTION)
    message(FATAL_ERROR "A cross build can't ask ${CMAKE_Fortran_COMPILER} how it returns values. "
      "Set GA_FORTRAN_RESULTS to a list of those that apply, if any: FORTRAN_COMPLEX_BY_ARGUMENT "
      "and FORTRAN_REAL_AS_DOUBLE.")
  endif()
  set(results "")
else()
  garray_find_fortran_results(results "")
endif()
file(GLOB entry_points CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ga/api/fortran/*.c)
set_property(SOURCE ${entry_points} APPEND PROPERTY COMPILE_DEFINITIONS ${results})
