#pragma once

#include <pcl/PCLPointField.h>

#include <array>
#include <string_view>

namespace pcl::learned {

struct PlyType {
  std::string_view name;
  std::string_view sized_name;
  std::uint8_t type;
};

constexpr std::array<PlyType, 8> kPlyTypes = {{{"char", "int8", PCLPointField::INT8},
                                               {"uchar", "uint8", PCLPointField::UINT8},
                                               {"short", "int16", PCLPointField::INT16},
                                               {"ushort", "uint16", PCLPointField::UINT16},
                                               {"int", "int32", PCLPointField::INT32},
                                               {"uint", "uint32", PCLPointField::UINT32},
                                               {"float", "float32", PCLPointField::FLOAT32},
                                               {"double", "float64", PCLPointField::FLOAT64}}};

/// PCL stores a cloud's pose as these properties of a `camera` element: the origin, then the rotation's rows.
constexpr std::array<std::string_view, 12> kCameraProperties = {"view_px", "view_py", "view_pz", "x_axisx",
                                                                "x_axisy", "x_axisz", "y_axisx", "y_axisy",
                                                                "y_axisz", "z_axisx", "z_axisy", "z_axisz"};

}  // namespace pcl::learned
