#include <pcl/surface/mls2_sharp_surface.h>

#include "cloud/blob.h"

namespace pcl {
namespace {

/// Appends the field `name` to `added_fields`, and renames an input field that has this name.
void addOutputField(learned::Fields& input_fields, const std::string& name, learned::Fields& added_fields,
                    std::uint8_t type) {
  if (const PCLPointField* existing = learned::findField(input_fields, name))
    input_fields[existing - input_fields.data()].name =
        learned::makeInputFieldName(input_fields, existing->name);
  added_fields.push_back({name, 0, type, 1});
}

}  // namespace

void MLS2SharpSurface<PCLPointCloud2>::process(PCLPointCloud2& output) {
  const bool succeeded = tryReconstruction([&] {
    if (!input_) throw std::invalid_argument("no input cloud is set");
    PCLPointCloud2 result;
    const auto make_output = [&](const Indices* source_indices) {
      learned::Fields input_fields = input_->fields;
      learned::Fields added_fields =
          getComputeNormals() ? learned::getMissingNormalFields(input_fields) : learned::Fields();
      if (getComputeNormals())
        addOutputField(input_fields, "curvature", added_fields, PCLPointField::FLOAT32);
      addOutputField(input_fields, "sharpness", added_fields, PCLPointField::FLOAT32);
      addOutputField(input_fields, "label", added_fields, PCLPointField::UINT32);
      result = learned::copyRecords(*input_, source_indices, added_fields);
      std::ranges::copy(input_fields, result.fields.begin());
      return learned::writableRecordsOf(result);
    };
    const auto search = learned::SearchAdapter<PointXYZ>::of(search_, nullptr);
    learned::SurfaceCloudView view{.input = learned::recordsOf(*input_),
                                   .make_output = make_output,
                                   .sensor_origin = sensor_origin_,
                                   .selection = indices_.get(),
                                   .search = search.get()};
    if (distinct_cloud_) view.distinct_cloud = learned::recordsOf(*distinct_cloud_);
    if (!reconstructRecords(view, input_->header)) result.is_dense = 0;
    output = std::move(result);
  });
  if (!succeeded && &output != input_.get()) output = PCLPointCloud2();
}

void MLS2SharpSurface<PCLPointCloud2>::reconstruct(PolygonMesh& mesh) {
  PCLPointCloud2 points;
  process(points);
  getMesh(mesh);
}

}  // namespace pcl
