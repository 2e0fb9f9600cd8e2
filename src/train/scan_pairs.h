#pragma once

#include "train/scenes.h"
#include "train/training.h"

namespace pcl::learned {

/// Adds a scan to `data` in parts, and holds out about an eighth of it. Throws if it does not lie on its
/// mesh.
void addScan(const ScanPair& pair, TrainingData& data);

/// The same for a depth frame, which stays an image.
void addFrame(const ScanPair& pair, TrainingData& data);

}  // namespace pcl::learned
