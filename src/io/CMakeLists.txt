pcl_learned_add_module(
  DEPENDS cloud
  PRIVATE ${LZF_LIBRARY} PROJ::proj
  SOURCES
    cloud_file.cpp
    conversion.cpp
    coordinate_system.cpp
    cursor.cpp
    field_conversion.cpp
    field_statistics.cpp
    file_bytes.cpp
    format_table.cpp
    las_layout.cpp
    las_metadata.cpp
    las_plan.cpp
    las_reader.cpp
    las_writer.cpp
    mesh_files.cpp
    metric_frame.cpp
    output_fields.cpp
    pcd.cpp
    ply_metadata.cpp
    ply_reader.cpp
    ply_writer.cpp
    points_file.cpp
    ptx.cpp
    record_reading.cpp
    record_writing.cpp
    standard_fields.cpp
    text_cells.cpp
    text_layout.cpp
    text_metadata.cpp
    text_reader.cpp
    text_rewriter.cpp
    text_table.cpp
    text_writer.cpp)
target_include_directories(pcl_learned_io SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
target_compile_definitions(pcl_learned_io PRIVATE PCL_LEARNED_VERSION="${PROJECT_VERSION}")
if(LAZPERF_FOUND)
  target_sources(pcl_learned_io PRIVATE child_process.cpp laz.cpp)
  target_link_libraries(pcl_learned_io PRIVATE LAZPERF::lazperf)
else()
  target_compile_definitions(pcl_learned_io PRIVATE PCL_LEARNED_NO_LAZ)
endif()
