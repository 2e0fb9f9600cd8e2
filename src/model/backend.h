#pragma once

#include <Eigen/Core>

#include <functional>
#include <memory>

#include "geometry/image.h"
#include "model/model_data.h"

// The boundary between the pipeline and a device. This header is C++17, so that nvcc can compile it.
namespace pcl::learned {

struct Neighbors;

/// Receives the completed fraction of the work, from 0 to 1.
using Progress = std::function<void(double)>;

/// The input of one pass of a filter network over distinct points.
struct Pass {
  using Vectors = std::vector<Eigen::Vector3f>;

  const Vectors& points;                  // in spatial order
  const std::vector<std::uint32_t>& ids;  // break ties
  /// `kInputNeighborCount` neighbors of each point. The backend may take over their memory.
  Neighbors&& input_neighbors;
  /// The caller's `NeighborSearch`, for backends that search on the host.
  const std::function<void(const Vectors&, const Vectors&, std::size_t, Neighbors&)>& search;
  /// If given, the result holds only these points. The others contribute only to the coarse levels.
  const std::vector<std::uint32_t>* output_indices = nullptr;
};

struct PassResult {
  Pass::Vectors positions;
  Pass::Vectors normals;  // of arbitrary sign
};

/// The input of a sharpness network for one point: [channel][row][column].
struct SharpnessImageLayout {
  static constexpr int kChannels = 4;
  static constexpr int kRows = 8;
  static constexpr int kColumns = 12;
  static constexpr int kImageSize = kChannels * kRows * kColumns;
};

/// The number of images that callers give a sharpness network at once.
constexpr std::int64_t kSharpnessBatchSize = 128;

// A network holds a model's weights on a backend's device. Several threads may run it at once.

class FilterNetwork {
 public:
  virtual ~FilterNetwork() = default;
  /// Runs a whole pass: level selection, neighbor searches and every block.
  virtual PassResult run(const Pass& pass, const Progress& progress) const = 0;
};

class DepthNetwork {
 public:
  virtual ~DepthNetwork() = default;
  /// Returns the correction of each pixel, in units of its `noise`. Image sizes are multiples of 16.
  virtual Image run(const Image& inverse_depth, const Image& noise) const = 0;
};

class SharpnessNetwork {
 public:
  virtual ~SharpnessNetwork() = default;
  /// Returns one unclamped value for each image. Runs on the calling thread alone.
  virtual std::vector<float> run(const std::vector<float>& images) const = 0;
};

/// Loads models onto one device. The networks that it returns may outlive it and the `ModelData`.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Returns the name that reports show, such as "fused AVX2" or "scripted cuda".
  virtual std::string getName() const = 0;
  virtual bool supportsModel(const ModelData& model) const = 0;

  // Each requires a supported model of its kind, and throws a one-line error that names the file.
  virtual std::unique_ptr<FilterNetwork> loadFilterNetwork(const ModelData& model) const = 0;
  virtual std::unique_ptr<DepthNetwork> loadDepthNetwork(const ModelData& model) const = 0;
  virtual std::unique_ptr<SharpnessNetwork> loadSharpnessNetwork(const ModelData& model) const = 0;
};

/// The functions of a shared library that provides a backend. Each throws if `device` is unavailable.
struct BackendPlugin {
  std::unique_ptr<Backend> (*create_backend)(const std::string& device);
  /// Reads a TorchScript file. Null in a plugin that cannot.
  ModelData (*read_model)(const std::string& path, const std::string& device);
};

}  // namespace pcl::learned

/// The only symbol that a plugin exports.
extern "C" [[gnu::visibility("default")]] const pcl::learned::BackendPlugin* pclLearnedGetBackendPlugin();
