# The kernels keep vectors in arrays, which the scalable instruction sets do not allow.
add_library(pcl_learned_highway INTERFACE)
target_link_libraries(pcl_learned_highway INTERFACE hwy::hwy)
target_compile_definitions(pcl_learned_highway INTERFACE HWY_WANT_AVX3_DL
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")

if(PCL_LEARNED_SANITIZE)
  # UBSan keeps the kernels' sums out of registers, which makes every test many times slower.
  set_source_files_properties(simd/cloud_block.cpp simd/cloud_gradient.cpp simd/nearest.cpp simd/sharpness.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-fno-sanitize=undefined;-fno-sanitize-address-use-after-scope")
endif()

pcl_learned_part(pcl_learned_simd OBJECT LINK pcl_learned_highway SOURCES
  simd/cloud_block.cpp
  simd/convolution.cpp
  simd/nearest.cpp
  simd/sharpness.cpp)
# What both libraries hold.
pcl_learned_part(pcl_learned_base OBJECT SOURCES
  geometry/neighbourhood.cpp
  geometry/patch_sampler.cpp
  geometry/point_tree.cpp
  geometry/principal_axes.cpp
  geometry/promotion.cpp
  geometry/resource_limits.cpp
  geometry/spatial_order.cpp
  model/fused_depth.cpp
  model/fused_levels.cpp
  model/model_store.cpp
  model/rounded_weights.cpp
  model/schedule.cpp
  model/unpacked.cpp)
file(RELATIVE_PATH models_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_DATADIR}/pcl_learned/models)
set_source_files_properties(model/model_store.cpp PROPERTIES
  COMPILE_DEFINITIONS PCL_LEARNED_MODELS_FROM_LIBRARY="${models_from_library}")
set_source_files_properties(model/unpacked.cpp PROPERTIES COMPILE_DEFINITIONS PCL_LEARNED_VERSION="${PROJECT_VERSION}")

# The library opens this one when a model needs LibTorch. It is built first, so it holds its own kernels.
pcl_learned_part(pcl_learned_torch SHARED LINK torch hwy::hwy ${CMAKE_DL_LIBS} SOURCES
  model/cloud_module.cpp
  model/depth_module.cpp
  model/model_file.cpp
  model/patch_module.cpp
  model/scripted_levels.cpp
  model/torch_reader.cpp
  $<TARGET_OBJECTS:pcl_learned_base>
  $<TARGET_OBJECTS:pcl_learned_simd>)
set_target_properties(pcl_learned_torch PROPERTIES SOVERSION ${PROJECT_VERSION})
set_source_files_properties(model/models.cpp PROPERTIES
  COMPILE_DEFINITIONS PCL_LEARNED_TORCH_LIBRARY="$<TARGET_SONAME_FILE_NAME:pcl_learned_torch>")

add_executable(pcl_learned_unpack model/unpack_main.cpp)
target_link_libraries(pcl_learned_unpack PRIVATE pcl_learned_torch)
foreach(name cloud depth sharpness)
  set(model ${PROJECT_SOURCE_DIR}/models/${name}.pt)
  set(copy ${PROJECT_BINARY_DIR}/${PCL_LEARNED_MODEL_DIR}/${name}.unpacked)
  add_custom_command(OUTPUT ${copy} COMMAND pcl_learned_unpack ${model} ${copy} DEPENDS pcl_learned_unpack ${model})
  list(APPEND copies ${copy})
endforeach()
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  set(copies)
endif()
add_custom_target(pcl_learned_models DEPENDS pcl_learned_torch ${copies})
install(FILES ${copies} DESTINATION ${PCL_LEARNED_MODEL_DIR})

pcl_learned_part(pcl_learned_core OBJECT SOURCES
  depth/frame_noise.cpp
  geometry/census.cpp
  geometry/chunks.cpp
  geometry/degree_detection.cpp
  geometry/frame.cpp
  geometry/orientation.cpp
  geometry/oriented_points.cpp
  geometry/segments.cpp
  geometry/sensor.cpp
  geometry/votes.cpp
  mls2/contour.cpp
  mls2/one_sided_kernel.cpp
  mls2/point_sharpness.cpp
  mls2/proxy.cpp
  mls2/radial_grid.cpp
  mls2/sharpness_field.cpp
  model/models.cpp
  sdf/along_rays.cpp
  sdf/denoise.cpp
  sdf/even_spacing.cpp
  sdf/move_bounds.cpp
  sdf/noise_evidence.cpp
  sdf/strays.cpp)

add_library(pcl_learned SHARED
  cloud/blob.cpp
  cloud/columns.cpp
  cloud/distinct_points.cpp
  cloud/exclusion_rule.cpp
  cloud/processor.cpp
  cloud/results.cpp
  cloud/search.cpp
  cloud/sites.cpp
  depth/depth_frame.cpp
  depth/pinhole.cpp
  mls2/chains.cpp
  mls2/corners.cpp
  mls2/crease_cutting.cpp
  mls2/curve_graph.cpp
  mls2/edge_samples.cpp
  mls2/extra_points.cpp
  mls2/local_fits.cpp
  mls2/meshing.cpp
  mls2/mls2_sharp_surface.cpp
  mls2/patches.cpp
  mls2/reconstruction.cpp
  mls2/sided_surface.cpp
  mls2/sides.cpp
  mls2/site_surfaces.cpp
  mls2/surface_core.cpp
  mls2/surface_run.cpp
  mls2/upsampling.cpp
  sdf/blended_field.cpp
  sdf/cleaning.cpp
  sdf/filter_core.cpp
  sdf/sdf_learned_filter.cpp
  $<TARGET_OBJECTS:pcl_learned_core>
  $<TARGET_OBJECTS:pcl_learned_simd>
  $<TARGET_OBJECTS:pcl_learned_base>)
add_dependencies(pcl_learned pcl_learned_models)
add_library(pcl_learned::pcl_learned ALIAS pcl_learned)
set_target_properties(pcl_learned PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(pcl_learned PUBLIC cxx_std_17)
target_include_directories(pcl_learned PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pcl_learned
  PUBLIC ${PCL_LEARNED_PCL_TARGETS}
  PRIVATE pcl_learned_options hwy::hwy ${CMAKE_DL_LIBS})

if(NOT PCL_LEARNED_BUILD_TOOLS)
  return()
endif()

pcl_learned_part(pcl_learned_io STATIC LINK ${LZF_LIBRARY} PNG::PNG PROJ::proj SOURCES
  io/cloud_file.cpp
  io/conversion.cpp
  io/coordinate_system.cpp
  io/cursor.cpp
  io/field_conversion.cpp
  io/field_names.cpp
  io/field_statistics.cpp
  io/las_layout.cpp
  io/las_plan.cpp
  io/las_reader.cpp
  io/las_writer.cpp
  io/mesh_files.cpp
  io/metric_frame.cpp
  io/pcd.cpp
  io/ply_reader.cpp
  io/ply_writer.cpp
  io/points_file.cpp
  io/ptx_reader.cpp
  io/standard_fields.cpp
  io/table.cpp
  io/text_cells.cpp
  io/text_layout.cpp
  io/text_reader.cpp
  io/text_rewriter.cpp
  io/text_table.cpp
  io/text_writer.cpp
  io/whole_file.cpp
  preview/before_after.cpp
  preview/close_up.cpp
  preview/picture.cpp
  preview/splats.cpp
  preview/surface_views.cpp)
target_link_libraries(pcl_learned_io PUBLIC pcl_learned)
target_include_directories(pcl_learned_io SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
set_source_files_properties(io/las_plan.cpp PROPERTIES COMPILE_DEFINITIONS PCL_LEARNED_VERSION="${PROJECT_VERSION}")
if(LAZPERF_FOUND)
  target_sources(pcl_learned_io PRIVATE io/child_process.cpp io/laz.cpp)
  target_link_libraries(pcl_learned_io PRIVATE LAZPERF::lazperf)
else()
  target_sources(pcl_learned_io PRIVATE io/laz_absent.cpp)
endif()

pcl_learned_part(pcl_learned_survey STATIC SOURCES
  survey/cleaned_files.cpp
  survey/memory_budget.cpp
  survey/planner.cpp
  survey/scratch_folder.cpp
  survey/tiled_filter.cpp)
target_link_libraries(pcl_learned_survey PUBLIC pcl_learned_io)

pcl_learned_part(pcl_learned_shapes STATIC LINK $<LINK_ONLY:pcl_learned> assimp::assimp embree SOURCES
  shapes/camera.cpp
  shapes/mesh.cpp
  shapes/random_shapes.cpp
  shapes/sampling.cpp
  shapes/solids.cpp
  shapes/street.cpp
  shapes/surface.cpp)

pcl_learned_part(pcl_learned_score STATIC SOURCES
  preview/error_map.cpp
  score/distances.cpp
  score/evaluation.cpp
  score/reference.cpp
  train/scan_pairs.cpp)
target_link_libraries(pcl_learned_score PUBLIC pcl_learned_io pcl_learned_shapes)

foreach(network cloud depth paper sharpness)
  set(source ${PROJECT_SOURCE_DIR}/models/${network}.torchscript)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  string(TOUPPER ${network}_SOURCE variable)
  file(READ ${source} ${variable})
endforeach()
configure_file(train/sources.h.in generated/train/sources.h @ONLY)
pcl_learned_part(pcl_learned_training STATIC
  LINK $<LINK_ONLY:pcl_learned_score> pcl_learned_shapes pcl_learned_highway pcl_learned_torch torch
  SOURCES
  simd/cloud_gradient.cpp
  train/checkpoint.cpp
  train/cloud_network.cpp
  train/cloud_task.cpp
  train/depth_sensors.cpp
  train/depth_task.cpp
  train/optimiser.cpp
  train/paper_task.cpp
  train/patches.cpp
  train/scenes.cpp
  train/sharpness_task.cpp
  train/training.cpp)
target_include_directories(pcl_learned_training PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
