# An instrumented library can't be linked by a plain program.
if(GA_SANITIZE OR GA_COVERAGE)
  return()
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-install ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES TIMEOUT 300 ENVIRONMENT "CMAKE=${CMAKE_COMMAND}")
