# Runs the NEON kernels under qemu-user, and compares their results with those of the native kernels.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)
set(work_directory ${BUILD}/neon)
run(${CMAKE_COMMAND} -S ${source}/test/neon -B ${work_directory} -G Ninja --log-level=WARNING
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=${AARCH64_COMPILER})
run(${CMAKE_COMMAND} --build ${work_directory} --parallel 2)
run(${BUILD}/bin/pcl_learned_kernel_check write ${source}/models ${work_directory}/expected)
expect_output("backend: fused N[Ee][Oo][Nn]"
  qemu-aarch64 ${work_directory}/pcl_learned_kernel_check compare ${source}/models ${work_directory}/expected)
