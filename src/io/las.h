#pragma once

#include <memory>

#include "io/format_interfaces.h"

// LAS 1.0 to 1.5, as specified by the ASPRS. In the cloud, x, y and z are doubles, and every other bit of a
// point record belongs to a field.
namespace pcl::learned {

class LazCodec;

/// The header says whether points are compressed, whatever the extension. Without `codec` those are rejected.
std::unique_ptr<CloudReader> makeLasReader(const LazCodec* codec);
/// Compresses the points if `codec` is set.
std::unique_ptr<CloudWriter> makeLasWriter(const LazCodec* codec);

}  // namespace pcl::learned
