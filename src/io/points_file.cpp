#include "io/points_file.h"

#include "base/atomic_file_writer.h"
#include "cloud/blob.h"

namespace pcl::learned {

PCLPointCloud2 makeBlob(const Points& points) {
  PCLPointCloud2 cloud;
  cloud.width = points.size();
  cloud.height = 1;
  for (const char* name : {"x", "y", "z"}) appendField(cloud, name, PCLPointField::FLOAT32);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(points.data());
  cloud.data.assign(bytes, bytes + points.size() * cloud.point_step);
  return cloud;
}

Points toPoints(const PCLPointCloud2& cloud) {
  const Records records = recordsOf(cloud);
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  Points points(records.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = positions.read(records[i]).cast<float>();
  return points;
}

void writePoints(const std::filesystem::path& path, const Points& points) {
  CloudFile file;
  file.cloud = makeBlob(points);
  writeFileAtomically(path, [&](std::ostream& out) { writeCloud(file, getFileFormat(path), out); });
}

}  // namespace pcl::learned
