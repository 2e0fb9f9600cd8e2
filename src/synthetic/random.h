#pragma once

#include <Eigen/Geometry>

#include <cmath>
#include <initializer_list>
#include <random>

namespace pcl::learned {

constexpr float kPi = 3.14159265F;

/// A random number generator seeded by a few integers, such as a seed, a step and a batch index.
class Random {
 public:
  Random(std::initializer_list<std::uint64_t> keys) {
    std::seed_seq seed(keys);
    engine_.seed(seed);
  }

  float uniform(float low = 0, float high = 1) {
    return std::uniform_real_distribution<float>(low, high)(engine_);
  }
  float logUniform(float low, float high) { return std::exp(uniform(std::log(low), std::log(high))); }
  /// Returns an integer in [low, high].
  int integer(int low, int high) { return std::uniform_int_distribution<int>(low, high)(engine_); }
  std::size_t index(std::size_t size) {
    return std::uniform_int_distribution<std::size_t>(0, size - 1)(engine_);
  }
  bool bernoulli(float probability) { return uniform() < probability; }
  float normal() { return normal_(engine_); }
  Eigen::Vector3f normal3() { return {normal(), normal(), normal()}; }
  Eigen::Vector3f uniform3(float low, float high) {
    return {uniform(low, high), uniform(low, high), uniform(low, high)};
  }
  Eigen::Vector3f direction() { return normal3().normalized(); }
  Eigen::Matrix3f rotation() {
    return Eigen::Quaternionf{normal(), normal(), normal(), normal()}.normalized().toRotationMatrix();
  }
  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<float> normal_;
};

}  // namespace pcl::learned
