#pragma once

#include <numbers>

// The definition of a crease, and the thresholds that follow from it.
namespace pcl::learned {

/// A crease is a fold at which the normal turns by at least this angle.
constexpr float kCreaseAngleDegrees = 30;

// Noise lowers the measured angle of some creases, so each detection stage subtracts a margin.

/// The sharpness network is trained on folds of at least this angle.
constexpr float kTrainingCreaseAngleDegrees = kCreaseAngleDegrees - 4;
/// Patches whose mean angle along their border is lower are merged.
constexpr float kPatchMergeAngleDegrees = kCreaseAngleDegrees - 5;
/// The minimum for a single pair of normals, which is noisier than a mean.
constexpr float kLocalCreaseAngleDegrees = kCreaseAngleDegrees - 10;

namespace crease_angle_detail {

/// A Taylor series for angles up to 90 degrees; std::cos is not constexpr before C++26.
consteval double computeCosine(double degrees) {
  const double radians = degrees * std::numbers::pi / 180;
  double sum = 0;
  double term = 1;
  for (int power = 0; power < 20; power += 2) {
    sum += term;
    term *= -radians * radians / ((power + 1) * (power + 2));
  }
  return sum;
}

/// Rounds a positive `value` to a multiple of 1 / `denominator`.
consteval float roundToFraction(double value, int denominator) {
  const int numerator = (static_cast<int>(2 * value * denominator) + 1) / 2;
  return static_cast<float>(numerator) / static_cast<float>(denominator);
}

}  // namespace crease_angle_detail

/// The cosine of kCreaseAngleDegrees, to two decimals.
constexpr float kCreaseCosine =
    crease_angle_detail::roundToFraction(crease_angle_detail::computeCosine(kCreaseAngleDegrees), 100);
/// The cosine of kLocalCreaseAngleDegrees, to two decimals.
constexpr float kLocalCreaseCosine =
    crease_angle_detail::roundToFraction(crease_angle_detail::computeCosine(kLocalCreaseAngleDegrees), 100);
/// The distance between two unit normals at kPatchMergeAngleDegrees, to three decimals.
constexpr float kPatchMergeChord = crease_angle_detail::roundToFraction(
    2 * crease_angle_detail::computeCosine(90 - kPatchMergeAngleDegrees / 2), 1000);

}  // namespace pcl::learned
