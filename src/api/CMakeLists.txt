pcl_learned_add_module(
  DEPENDS surface
  PUBLIC pcl_filters pcl_search
  SOURCES
    filter_core.cpp
    mls2_sharp_surface.cpp
    model_loading.cpp
    processor.cpp
    sdf_learned_filter.cpp
    surface_core.cpp)

# The library that users link. Our own programs link the static targets instead, never both.
add_library(pcl_learned SHARED)
add_library(pcl_learned::pcl_learned ALIAS pcl_learned)
foreach(module api cloud options)
  target_sources(pcl_learned PRIVATE $<TARGET_OBJECTS:pcl_learned_${module}>)
endforeach()
set_target_properties(pcl_learned PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINKER_LANGUAGE CXX)
target_compile_features(pcl_learned PUBLIC cxx_std_17)
target_include_directories(pcl_learned PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pcl_learned PUBLIC ${PCL_LEARNED_PCL_TARGETS} PRIVATE pcl_learned_api)
