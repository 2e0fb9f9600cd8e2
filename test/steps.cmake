# For the tests that are CMake scripts. BUILD and COMPILER come from the command line.
cmake_minimum_required(VERSION 4.4)
get_filename_component(source ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
set(ENV{CXX} ${COMPILER})

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# expect_output(PATTERN COMMAND...)
function(expect_output pattern)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "Expected '${pattern}' from ${ARGN}")
  endif()
endfunction()
