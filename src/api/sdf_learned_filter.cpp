#include <pcl/filters/impl/sdf_learned_filter.hpp>
#include <pcl/impl/instantiate.hpp>

#include "cloud/blob.h"

namespace pcl {

void SDFLearnedFilter<PCLPointCloud2>::filter(PCLPointCloud2& output) {
  // pcl::Filter::filter would put the old field list back when it runs in place.
  if (!filterInto(output) && &output != input_.get()) output = PCLPointCloud2();
}

void SDFLearnedFilter<PCLPointCloud2>::applyFilter(PCLPointCloud2& output) {
  // pcl::Filter::filter passes an output with the input's fields, unless it runs in place. Then it passes an
  // empty temporary, gives that the input's fields afterwards, and copies it over the input.
  const bool is_in_place = output.fields.empty() && !input_->fields.empty();
  if (!filterInto(output))
    output = *input_;
  else if (is_in_place)
    std::const_pointer_cast<PCLPointCloud2>(input_)->fields = output.fields;
}

bool SDFLearnedFilter<PCLPointCloud2>::filterInto(PCLPointCloud2& output) {
  removed_indices_ = std::make_shared<Indices>();
  return runFilterGuarded([&] {
    if (!input_) throw std::invalid_argument("no input cloud is set");
    const learned::Records input = learned::recordsOf(*input_);
    const Indices* selection = fake_indices_ ? nullptr : indices_.get();
    learned::checkSelection(selection, input.size());
    const learned::Fields added =
        getComputeNormals() ? learned::getMissingNormalFields(input.fields) : learned::Fields();
    PCLPointCloud2 result = learned::copyRecords(*input_, getKeepOrganized() ? nullptr : selection, added);
    const auto search = learned::SearchAdapter<PointXYZ>::of(search_, nullptr);
    OutputChanges changes = filterRecords(input, input_->header, sensor_origin_, selection, search.get(),
                                          learned::writableRecordsOf(result));
    if (!changes.is_all_finite) result.is_dense = 0;
    output =
        changes.kept_indices ? learned::copyRecords(result, &*changes.kept_indices, {}) : std::move(result);
    *removed_indices_ = std::move(changes.removed_indices);
  });
}

}  // namespace pcl

PCL_INSTANTIATE(SDFLearnedFilter, PCL_XYZ_POINT_TYPES)
