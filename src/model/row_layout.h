#pragma once

/// Column offsets in a point's row. Every filter model's rows start with this geometry; its features follow.
namespace pcl::learned::row_layout {

constexpr int kPosition = 0;
constexpr int kNormal = 3;
constexpr int kMeasured = 6;  // the position before the point's level moved it
constexpr int kUnit = 9;      // the size of its input neighborhood
constexpr int kSpread = 10;   // that neighborhood's three standard deviations over `kUnit`, smallest first
constexpr int kFeatures = 16;

}  // namespace pcl::learned::row_layout
