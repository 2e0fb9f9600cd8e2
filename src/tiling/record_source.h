#pragma once

#include <pcl/learned/records.h>

#include <functional>

namespace pcl::learned {

/// A cloud whose records need not fit in memory.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  /// The fields, `point_step`, `width` and `height`. Its data may be empty.
  virtual const PCLPointCloud2& getLayout() const = 0;
  /// In the coordinates of the records.
  virtual Eigen::Vector3d getSensorOrigin() const = 0;
  /// Passes all records to `visit`, in their order.
  virtual void forEachBatch(const std::function<void(const Records&)>& visit) const = 0;
  /// Brings all records into memory, unless they are there.
  virtual Records loadRecords() = 0;

  std::size_t getRecordCount() const { return std::size_t{getLayout().width} * getLayout().height; }
};

}  // namespace pcl::learned
