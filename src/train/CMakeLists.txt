pcl_learned_add_module(
  DEPENDS metrics backend_torch
  PRIVATE torch
  SOURCES
    checkpoint.cpp
    cloud_network.cpp
    cloud_task.cpp
    depth_sensors.cpp
    depth_task.cpp
    optimizer.cpp
    paper_task.cpp
    patches.cpp
    scan_pairs.cpp
    scenes.cpp
    sharpness_task.cpp
    training.cpp)
pcl_learned_add_kernels(cloud_gradient.cpp)
# Code that includes Torch includes no PCL.
set_source_files_properties(depth_sensors.cpp patches.cpp scan_pairs.cpp scenes.cpp PROPERTIES UNITY_GROUP data)
set_source_files_properties(checkpoint.cpp cloud_network.cpp cloud_task.cpp depth_task.cpp optimizer.cpp paper_task.cpp
  sharpness_task.cpp training.cpp PROPERTIES UNITY_GROUP torch)
set_target_properties(pcl_learned_train PROPERTIES UNITY_BUILD_MODE GROUP)
