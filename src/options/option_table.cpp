// To add an option, add a field in options.h, a row here, and a setter. Then run pcl_learned_option_docs.
#include <pcl/learned/option_table.h>

#include "options/make_descriptor.h"

namespace pcl::learned {
namespace {

constexpr double kMaxFinite = std::numeric_limits<double>::max();
constexpr OptionRange kFinite{-kMaxFinite, kMaxFinite};
constexpr OptionRange kFiniteNonNegative{0, kMaxFinite};
constexpr OptionRange kNonNegative{.min = 0};
constexpr OptionRange kPositive{.min = 0, .excludes_min = true};

constexpr int kMaxIterationCount = 100;
constexpr int kMaxPolynomialOrder = 5;

auto requireMethod(Upsampling::UpsamplingMethod method) {
  return [method](const SurfaceOptions& options) { return options.upsampling_method == method; };
}

template <class Options>
OptionTable<Options> prependSharedOptions(const OptionTable<Options>& class_options) {
  OptionTable<Options> table = {
      makeDescriptor<Options>(
          &Settings::model,
          {.name = "model",
           .setter = "setModel",
           .help = "Denoising model: auto, cloud, depth, paper, or a trusted TorchScript file",
           .flag = "--model",
           .flag_argument = "NAME_OR_FILE",
           .ros_name = "model",
           .shipped_models = {"auto", "cloud", "depth", "paper"}}),
      makeDescriptor<Options>(&Settings::device,
                              {.name = "device",
                               .setter = "setDevice",
                               .help = "Device that runs the networks: cpu, cuda or cuda:N",
                               .flag = "--device",
                               .flag_argument = "DEVICE",
                               .ros_name = "device"}),
      makeDescriptor<Options>(&Settings::threads,
                              {.name = "threads",
                               .setter = "setNumberOfThreads",
                               .help = "Thread count. 0: all cores or OMP_NUM_THREADS, within the CPU quota",
                               .range = kNonNegative,
                               .flag = "--threads",
                               .flag_argument = "N",
                               .ros_name = "threads",
                               .affects_tiles = false}),
      makeDescriptor<Options>(
          &Settings::viewpoint,
          {.name = "viewpoint",
           .setter = "setViewPoint",
           .help = "Sensor position, which normals face. Unset: the cloud's sensor origin",
           .range = kFinite,
           .flag = "--viewpoint",
           .flag_argument = "X,Y,Z"}),
      makeDescriptor<Options>(&Settings::max_move,
                              {.name = "max_move",
                               .setter = "setMaxMove",
                               .help = "Displacement limit for each point, in the cloud's units",
                               .range = kNonNegative,
                               .flag = "--max-move",
                               .flag_argument = "D",
                               .ros_name = "max_move",
                               .ros_zero_is_default = true,
                               .affects_tiles = false}),
      makeDescriptor<Options>(
          &Settings::noise,
          {.name = "noise",
           .setter = "setNoise",
           .help = "Standard deviation of the noise of a depth frame or a scan. 0: estimate it",
           .range = kFiniteNonNegative,
           .flag = "--noise",
           .flag_argument = "D",
           .ros_name = "noise"}),
  };
  table.append_range(class_options);
  return table;
}

}  // namespace

template <>
const OptionTable<Settings>& getOptionTable<Settings>() {
  static const auto table = prependSharedOptions<Settings>({});
  return table;
}

template <>
const OptionTable<FilterOptions>& getOptionTable<FilterOptions>() {
  using Options = FilterOptions;
  static const auto table = prependSharedOptions<Options>({
      makeDescriptor<Options>(
          &Options::iterations,
          {.name = "iterations",
           .setter = "setIterations",
           .help = "Passes of the network; more passes smooth more. By default the model decides",
           .range = {1, kMaxIterationCount},
           .flag = "--iterations",
           .flag_argument = "N",
           .ros_name = "iterations",
           .ros_zero_is_default = true}),
      makeDescriptor<Options>(&Options::compute_normals,
                              {.name = "compute_normals",
                               .setter = "setComputeNormals",
                               .help = "Compute oriented normals, which replace those of the input",
                               .flag = "--normals",
                               .ros_name = "compute_normals"}),
      makeDescriptor<Options>(&Options::even_spacing,
                              {.name = "even_spacing",
                               .setter = "setEvenSpacing",
                               .help = "Also resample uniformly, by moving points along the surface",
                               .flag = "--even",
                               .ros_name = "even_spacing"}),
      makeDescriptor<Options>(&Options::remove_outliers, {.name = "remove_outliers",
                                                          .setter = "setRemoveOutliers",
                                                          .help = "Remove outliers and flying pixels",
                                                          .flag = "--remove-outliers",
                                                          .ros_name = "remove_outliers"}),
      makeDescriptor<Options>(
          &Options::keep_organized,
          {.name = "keep_organized",
           .setter = "setKeepOrganized",
           .help = "Keep the width and height: outliers become NaN, unselected points are copied",
           .ros_name = "keep_organized",
           .affects_tiles = false}),
  });
  return table;
}

template <>
const OptionTable<SurfaceOptions>& getOptionTable<SurfaceOptions>() {
  using Options = SurfaceOptions;
  static const auto table = prependSharedOptions<Options>({
      makeDescriptor<Options>(
          &Options::search_radius,
          {.name = "search_radius",
           .setter = "setSearchRadius",
           .help = "Radius of the fits, in the cloud's units. 0: derive it from the spacing",
           .range = kFiniteNonNegative,
           .flag = "--radius",
           .flag_argument = "R",
           .ros_name = "search_radius"}),
      makeDescriptor<Options>(
          &Options::sqr_gauss_param,
          {.name = "sqr_gauss_param",
           .setter = "setSqrGaussParam",
           .help = "Squared width of the Gaussian weights. 0: the squared search radius"}),
      makeDescriptor<Options>(&Options::polynomial_order,
                              {.name = "polynomial_order",
                               .setter = "setPolynomialOrder",
                               .help = "Order of the fitted polynomials; 0 and 1 fit planes",
                               .range = {0, kMaxPolynomialOrder},
                               .ros_name = "polynomial_order"}),
      makeDescriptor<Options>(&Options::projection_method,
                              {.name = "projection_method",
                               .setter = "setProjectionMethod",
                               .help = "NONE projects onto planes, the other two onto the polynomials",
                               .enumerators = {"NONE", "SIMPLE", "ORTHOGONAL"}}),
      makeDescriptor<Options>(
          &Options::compute_normals,
          {.name = "compute_normals",
           .setter = "setComputeNormals",
           .help = "Write oriented normals and curvature, if the output has those fields"}),
      makeDescriptor<Options>(&Options::cache_mls_results,
                              {.name = "cache_mls_results",
                               .setter = "setCacheMLSResults",
                               .help = "Make the fits available through getMLSResults"}),
      makeDescriptor<Options>(&Options::keep_organized,
                              {.name = "keep_organized",
                               .setter = "setKeepOrganized",
                               .help = "Keep the width and height: unselected points are copied",
                               .ros_name = "keep_organized"}),
      makeDescriptor<Options>(&Options::sharpness_model,
                              {.name = "sharpness_model",
                               .setter = "setSharpnessModel",
                               .help = "Crease detection model: sharpness, or a trusted TorchScript file",
                               .flag = "--sharpness-model",
                               .flag_argument = "NAME_OR_FILE",
                               .ros_name = "sharpness_model",
                               .shipped_models = {"sharpness"}}),
      makeDescriptor<Options>(
          &Options::upsampling_method,
          {.name = "upsampling_method",
           .setter = "setUpsamplingMethod",
           .help = "As in pcl::MovingLeastSquares. With NONE, the upsampling factor applies",
           .enumerators = {"NONE", "DISTINCT_CLOUD", "SAMPLE_LOCAL_PLANE", "RANDOM_UNIFORM_DENSITY",
                           "VOXEL_GRID_DILATION"}}),
      makeDescriptor<Options>(&Options::upsampling_factor,
                              {.name = "upsampling_factor",
                               .setter = "setUpsamplingFactor",
                               .help = "Output points per input point; the input points come first",
                               .range = {.min = 1},
                               .flag = "--upsample",
                               .flag_argument = "N",
                               .ros_name = "upsampling_factor"},
                              requireMethod(Upsampling::NONE)),
      makeDescriptor<Options>(&Options::upsampling_radius,
                              {.name = "upsampling_radius",
                               .setter = "setUpsamplingRadius",
                               .help = "For SAMPLE_LOCAL_PLANE: radius of the disk sampled around each point",
                               .range = kPositive},
                              requireMethod(Upsampling::SAMPLE_LOCAL_PLANE)),
      makeDescriptor<Options>(&Options::upsampling_step_size,
                              {.name = "upsampling_step_size",
                               .setter = "setUpsamplingStepSize",
                               .help = "For SAMPLE_LOCAL_PLANE: distance between the samples",
                               .range = kPositive},
                              requireMethod(Upsampling::SAMPLE_LOCAL_PLANE)),
      makeDescriptor<Options>(&Options::point_density,
                              {.name = "point_density",
                               .setter = "setPointDensity",
                               .help = "For RANDOM_UNIFORM_DENSITY: point count within the search radius",
                               .range = kPositive},
                              requireMethod(Upsampling::RANDOM_UNIFORM_DENSITY)),
      makeDescriptor<Options>(&Options::dilation_voxel_size,
                              {.name = "dilation_voxel_size",
                               .setter = "setDilationVoxelSize",
                               .help = "For VOXEL_GRID_DILATION: edge length of a voxel",
                               .range = kPositive},
                              requireMethod(Upsampling::VOXEL_GRID_DILATION)),
      makeDescriptor<Options>(&Options::dilation_iterations,
                              {.name = "dilation_iterations",
                               .setter = "setDilationIterations",
                               .help = "For VOXEL_GRID_DILATION: number of dilations",
                               .range = kNonNegative},
                              requireMethod(Upsampling::VOXEL_GRID_DILATION)),
  });
  return table;
}

}  // namespace pcl::learned
