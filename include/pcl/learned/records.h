// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/PCLPointCloud2.h>
#include <pcl/common/copy_point.h>
#include <pcl/common/io.h>
#include <pcl/learned/export.h>
#include <pcl/point_cloud.h>

#include <Eigen/Geometry>

#include <cstdint>
#include <vector>

namespace pcl::learned {

/** \brief A non-owning view of a cloud as byte records, so that one compiled library serves every point type.
 * \tparam Byte `const std::uint8_t` for a read-only view, or `std::uint8_t`
 */
template <class Byte>
struct BasicRecords {
  /** \brief The first record. The other fields have the same meaning as in pcl::PCLPointCloud2. */
  Byte* data;
  std::size_t width;
  std::size_t height;
  std::size_t point_step;
  std::size_t row_step;
  std::vector<PCLPointField> fields;

  /** \brief Get the record count. */
  std::size_t size() const { return width * height; }
  /** \brief Get the address of a record.
   * \param[in] i the record's row-major index
   */
  Byte* operator[](std::size_t i) const {
    return row_step == width * point_step ? data + i * point_step
                                          : data + i / width * row_step + i % width * point_step;
  }
};

/** \brief A read-only record view. */
using Records = BasicRecords<const std::uint8_t>;
/** \brief A writable record view. */
using WritableRecords = BasicRecords<std::uint8_t>;

/** \brief Create a read-only view of a typed cloud.
 * \param[in] cloud the cloud, which must outlive the view
 * \return the view; it has one row if the width and height do not match the point count
 */
template <class PointT>
Records recordsOf(const PointCloud<PointT>& cloud) {
  // Programs that fill `points` directly often leave the width stale.
  const std::size_t height =
      std::size_t{cloud.width} * cloud.height == cloud.size() && !cloud.empty() ? cloud.height : 1;
  const std::size_t width = cloud.size() / height;
  return {reinterpret_cast<const std::uint8_t*>(cloud.points.data()),
          width,
          height,
          sizeof(PointT),
          width * sizeof(PointT),
          getFields<PointT>()};
}

/** \brief Create a read-only view of a PCLPointCloud2.
 * \param[in] cloud the cloud, which must outlive the view
 * \return the view
 * \throws std::exception if the cloud's fields or sizes do not match its data
 */
PCL_LEARNED_EXPORT Records recordsOf(const PCLPointCloud2& cloud);

/** \brief Create a writable view.
 * \param[in] cloud a PointCloud or a PCLPointCloud2, which must outlive the view
 * \return the view
 */
template <class Cloud>
WritableRecords writableRecordsOf(Cloud& cloud) {
  const Records records = recordsOf(cloud);
  return {const_cast<std::uint8_t*>(records.data),
          records.width,
          records.height,
          records.point_step,
          records.row_step,
          records.fields};
}

/** \brief Copy selected points. Unlike pcl::copyPointCloud, this also applies an index list that is as long
 * as the cloud.
 * \param[in] input the source cloud
 * \param[in] indices the points to copy, in output order
 * \param[out] output an unorganized cloud with the input's header and pose
 */
template <class PointInT, class PointOutT>
void copySelectedPoints(const PointCloud<PointInT>& input, const Indices& indices,
                        PointCloud<PointOutT>& output) {
  output.header = input.header;
  output.sensor_origin_ = input.sensor_origin_;
  output.sensor_orientation_ = input.sensor_orientation_;
  output.is_dense = input.is_dense;
  output.points.resize(indices.size());
  output.width = static_cast<std::uint32_t>(indices.size());
  output.height = 1;
  for (std::size_t i = 0; i < indices.size(); ++i) copyPoint(input[indices[i]], output[i]);
}

/** \brief Copy all records, in parallel.
 * \param[in] from the source
 * \param[out] to the destination, with the same size and layout
 */
PCL_LEARNED_EXPORT void copyRecordBytes(const Records& from, const WritableRecords& to);

/** \brief Transform the finite points and rotate their normals. No other byte changes.
 * \param[in,out] records the points to transform
 * \param[in] motion the rigid transform
 */
PCL_LEARNED_EXPORT void transformRecords(const WritableRecords& records, const Eigen::Isometry3d& motion);

/** \brief Check a list of indices.
 * \param[in] selection the indices, or null for all points
 * \param[in] size the cloud's point count
 * \throws std::exception if an index is out of range
 */
PCL_LEARNED_EXPORT void checkSelection(const Indices* selection, std::size_t size);

}  // namespace pcl::learned
