include(CMakePackageConfigHelpers)

file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.pt ${PROJECT_SOURCE_DIR}/models/*.md)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${PCL_LEARNED_MODEL_DIR})
foreach(model IN LISTS models)
  configure_file(${model} ${PROJECT_BINARY_DIR}/${PCL_LEARNED_MODEL_DIR}/ COPYONLY)
endforeach()
install(FILES ${models} DESTINATION ${PCL_LEARNED_MODEL_DIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS pcl_learned EXPORT pcl_learned)

# Both an installed prefix and the build folder serve find_package.
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pcl_learned)
configure_file(cmake/pcl_learnedConfig.cmake.in pcl_learnedConfig.cmake @ONLY)
write_basic_package_version_file(pcl_learnedConfigVersion.cmake COMPATIBILITY SameMinorVersion)
export(EXPORT pcl_learned NAMESPACE pcl_learned:: FILE pcl_learnedTargets.cmake)
install(EXPORT pcl_learned NAMESPACE pcl_learned:: FILE pcl_learnedTargets.cmake DESTINATION ${config_dir})
install(FILES ${PROJECT_BINARY_DIR}/pcl_learnedConfig.cmake ${PROJECT_BINARY_DIR}/pcl_learnedConfigVersion.cmake
  DESTINATION ${config_dir})
