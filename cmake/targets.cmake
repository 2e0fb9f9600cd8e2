# The build tree has an installed prefix's layout, so the library finds its models the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(PCL_LEARNED_MODEL_DIR ${CMAKE_INSTALL_DATADIR}/pcl_learned/models)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${libraries_from_programs}" "$ORIGIN/${libraries_from_programs}/pcl_learned")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Parsing and instantiating Eigen, PCL and LibTorch takes most of a source's compile time. A unity build does
# it once for each target.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
# PCL's targets bring VTK and Qt, which we never call and which take most of a command's start-up time.
add_link_options(LINKER:--as-needed)

if(PCL_LEARNED_SANITIZE)
  # Without the definition, Eigen would free PCL's memory in another way than PCL took it.
  add_compile_definitions(EIGEN_MALLOC_ALREADY_ALIGNED=1)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(PCL_LEARNED_FUZZ)
  add_compile_options(-gline-tables-only -fsanitize=fuzzer-no-link -Wno-unknown-warning-option)
endif()

# What all our own code is compiled with. No -march flag: it would change Eigen's alignment under PCL.
# -Wsubobject-linkage mistakes the sources of a unity build for headers.
add_library(pcl_learned_flags INTERFACE)
target_compile_features(pcl_learned_flags INTERFACE cxx_std_23)
target_compile_options(pcl_learned_flags INTERFACE
  -Wall -Wextra -Wno-subobject-linkage -fno-math-errno -fno-trapping-math -fno-semantic-interposition
  $<$<BOOL:${PCL_LEARNED_WARNINGS_AS_ERRORS}>:-Werror>)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  # A project that fetches us often sets no build type, and unoptimized kernels are a hundred times slower.
  target_compile_options(pcl_learned_flags INTERFACE -O3)
  target_compile_definitions(pcl_learned_flags INTERFACE NDEBUG)
endif()
target_include_directories(pcl_learned_flags INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(pcl_learned_flags INTERFACE Eigen3::Eigen Boost::headers OpenMP::OpenMP_CXX)

# pcl_learned_add_module([SHARED] SOURCES source... [DEPENDS directory...] [PUBLIC library...] [PRIVATE library...])
# Adds the target pcl_learned_<directory> for the current directory of src/. Its sources may include only
# the directories in DEPENDS and their dependencies, which the test Architecture.IncludesPointOneWay checks.
function(pcl_learned_add_module)
  cmake_parse_arguments(MODULE "SHARED" "" "SOURCES;DEPENDS;PUBLIC;PRIVATE" ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME directory)
  set(target pcl_learned_${directory})
  if(MODULE_SHARED)
    add_library(${target} SHARED ${MODULE_SOURCES})
  else()
    add_library(${target} STATIC ${MODULE_SOURCES})
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY PCL_LEARNED_DEPENDENCIES "set(depends_${directory} ${MODULE_DEPENDS})\n")
  list(TRANSFORM MODULE_DEPENDS PREPEND pcl_learned_)
  target_link_libraries(${target} PUBLIC pcl_learned_flags ${MODULE_DEPENDS} ${MODULE_PUBLIC} PRIVATE ${MODULE_PRIVATE})
endfunction()

# pcl_learned_add_kernels(source...)
# Adds Highway sources to the current directory's target. Each includes itself once for each instruction set.
function(pcl_learned_add_kernels)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME directory)
  target_sources(pcl_learned_${directory} PRIVATE ${ARGN})
  set(options -O3)
  if(PCL_LEARNED_SANITIZE)
    # UBSan keeps the kernels' sums out of registers, which makes every test many times slower.
    list(APPEND options -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
  endif()
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "${options}")
endfunction()
