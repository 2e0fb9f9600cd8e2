# Installs the build, moves the prefix, and builds and runs the examples against it.
set(work ${BUILD}/package_test)
file(REMOVE_RECURSE ${work})
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/first)
file(RENAME ${work}/first ${work}/moved)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/../examples -B ${work}/build
  -DCMAKE_PREFIX_PATH=${work}/moved -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
run(${CMAKE_COMMAND} --build ${work}/build)
file(READ ${work}/build/compile_commands.json commands)
if(commands MATCHES "include/torch|C10_|GLIBCXX_USE_CXX11_ABI")
  message(FATAL_ERROR "Torch's flags reach the user's program: ${commands}")
endif()

run(${BUILD}/bin/pcl_learned_demo_part ${work}/noisy.pcd)
run(${work}/build/clean_cloud ${work}/noisy.pcd ${work}/clean.pcd)
execute_process(COMMAND ${work}/moved/bin/pcl_sdf_filter ${work}/clean.pcd ${work}/again.pcd --json
  OUTPUT_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)
string(JSON noise GET ${report} noise)
if(NOT noise LESS 0.001)
  message(FATAL_ERROR "The part's noise of 0.007 is still ${noise}")
endif()
