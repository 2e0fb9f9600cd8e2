// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/filters/sdf_learned_filter.h>

#include <stdexcept>

template <typename PointT>
void pcl::SDFLearnedFilter<PointT>::filter(PointCloud& output) {
  if (input_)
    Filter<PointT>::filter(output);
  else
    runFilterGuarded([] { throw std::invalid_argument("no input cloud is set"); });
  if (!getError().empty() && &output != input_.get()) output.clear();
}

template <typename PointT>
void pcl::SDFLearnedFilter<PointT>::applyFilter(PointCloud& output) {
  this->removed_indices_ = std::make_shared<Indices>();
  const bool succeeded = runFilterGuarded([&] {
    const Indices* selection = fake_indices_ ? nullptr : indices_.get();
    learned::checkSelection(selection, input_->size());
    if (selection != nullptr && !getKeepOrganized()) {
      learned::copySelectedPoints(*input_, *selection, output);
    } else if (output.size() == input_->size()) {  // reuses the buffer in a loop over frames
      output.width = input_->width, output.height = input_->height, output.is_dense = input_->is_dense;
      learned::copyRecordBytes(learned::recordsOf(*input_), learned::writableRecordsOf(output));
    } else {
      output = *input_;
    }
    const Eigen::Vector4d origin = input_->sensor_origin_.template cast<double>();
    const auto search = learned::SearchAdapter<PointT>::of(search_, input_);
    OutputChanges changes = filterRecords(learned::recordsOf(*input_), input_->header, origin.head<3>(),
                                          selection, search.get(), learned::writableRecordsOf(output));
    output.is_dense &= changes.is_all_finite;
    if (changes.kept_indices) learned::copySelectedPoints(PointCloud(output), *changes.kept_indices, output);
    *this->removed_indices_ = std::move(changes.removed_indices);
  });
  if (!succeeded) output = *input_;
}

#define PCL_INSTANTIATE_SDFLearnedFilter(T) template class PCL_LEARNED_EXPORT pcl::SDFLearnedFilter<T>;
