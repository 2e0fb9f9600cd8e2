find_package(GTest REQUIRED)
include(GoogleTest)

add_library(pcl_learned_test_support STATIC support.cpp)
target_link_libraries(pcl_learned_test_support PUBLIC pcl_learned_api pcl_learned_metrics GTest::gtest)
target_compile_options(pcl_learned_test_support PRIVATE -O1)

add_custom_target(pcl_learned_tests)

# add_test_program(NAME SOURCES source... LINK library...)
function(add_test_program name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LINK" ${ARGN})
  set(target pcl_learned_${name}_tests)
  add_executable(${target} ${TEST_SOURCES})
  target_link_libraries(${target} PRIVATE ${TEST_LINK} GTest::gtest_main)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  target_compile_options(${target} PRIVATE -O1)
  target_compile_definitions(${target} PRIVATE PCL_LEARNED_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    PCL_LEARNED_VERSION="${PROJECT_VERSION}")
  add_dependencies(pcl_learned_tests ${target})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 900 LABELS ${name})
endfunction()

foreach(name command contract filter io surface)
  add_subdirectory(${name})
endforeach()
if(PCL_LEARNED_TORCH)
  add_subdirectory(model)
  foreach(name command contract filter)
    add_dependencies(pcl_learned_${name}_tests pcl_learned_torch)
  endforeach()
endif()

if(PCL_LEARNED_FUZZ)
  add_executable(pcl_learned_fuzzer fuzz_files.cpp)
  target_link_options(pcl_learned_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # Linking needs Clang's libFuzzer. Compiling alone shows that the source is current.
  add_library(pcl_learned_fuzzer OBJECT fuzz_files.cpp)
endif()
target_link_libraries(pcl_learned_fuzzer PRIVATE pcl_learned_io)
add_executable(pcl_learned_fuzz_seeds fuzz_seeds.cpp)
target_link_libraries(pcl_learned_fuzz_seeds PRIVATE pcl_learned_io)

if(PCL_LEARNED_SANITIZE)
  return()
endif()

# ROS 1 and many PCL programs are C++17, so each public header must compile alone in that standard.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/*)
add_library(pcl_learned_header_checks OBJECT)
foreach(header IN LISTS public_headers)
  string(MAKE_C_IDENTIFIER ${header} name)
  file(CONFIGURE OUTPUT header_checks/${name}.cpp CONTENT "#include <${header}>\n")
  target_sources(pcl_learned_header_checks PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/header_checks/${name}.cpp)
endforeach()

# The package tests build and run the examples. This target only puts them into the compilation database.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
add_library(pcl_learned_examples OBJECT EXCLUDE_FROM_ALL ${examples})

foreach(target pcl_learned_header_checks pcl_learned_examples)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF UNITY_BUILD OFF OPTIMIZE_DEPENDENCIES ON)
  target_compile_options(${target} PRIVATE -O0 -Wall -Wextra -Wpedantic $<$<BOOL:${PCL_LEARNED_WARNINGS_AS_ERRORS}>:-Werror>)
  target_link_libraries(${target} PRIVATE pcl_learned)
endforeach()

get_property(dependencies GLOBAL PROPERTY PCL_LEARNED_DEPENDENCIES)
file(CONFIGURE OUTPUT dependencies.cmake CONTENT "${dependencies}")
add_test(NAME Architecture.IncludesPointOneWay COMMAND ${CMAKE_COMMAND}
  -DDEPENDENCIES=${CMAKE_CURRENT_BINARY_DIR}/dependencies.cmake -P ${CMAKE_CURRENT_SOURCE_DIR}/includes_test.cmake)

add_executable(pcl_learned_example_scenes example_scenes.cpp)
target_link_libraries(pcl_learned_example_scenes PRIVATE pcl_learned_metrics)

# add_script_test(NAME SCRIPT DEFINITION...)
function(add_script_test name script)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER} ${ARGN}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 3000 LABELS outside)
endfunction()

set(methods MovedPrefix FetchContent OldAbi)
if(EXISTS /etc/debian_version AND PCL_DIR MATCHES "^/usr/lib/")
  list(APPEND methods Deb)
endif()
foreach(method IN LISTS methods)
  add_script_test(Package.${method} package_test.cmake -DMETHOD=${method})
endforeach()
if(PCL_LEARNED_TEST_ROS1)
  add_script_test(Ros1.Nodelets ros1_test.cmake -DWARNINGS_AS_ERRORS=${PCL_LEARNED_WARNINGS_AS_ERRORS})
endif()

add_executable(pcl_learned_kernel_check neon/kernel_check.cpp)
target_link_libraries(pcl_learned_kernel_check PRIVATE pcl_learned_backend_cpu)
target_compile_options(pcl_learned_kernel_check PRIVATE -O1)
if(PCL_LEARNED_AARCH64_COMPILER)
  add_script_test(Neon.KernelsMatchTheNativeOnes neon_test.cmake -DAARCH64_COMPILER=${PCL_LEARNED_AARCH64_COMPILER})
endif()
