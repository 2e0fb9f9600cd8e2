pcl_learned_add_module(
  DEPENDS denoise
  SOURCES
    job_fingerprint.cpp
    memory_budget.cpp
    on_disk_executor.cpp
    planner.cpp
    result_merger.cpp
    scratch_directory.cpp
    tiled_filter.cpp
    tiling_policy.cpp)
