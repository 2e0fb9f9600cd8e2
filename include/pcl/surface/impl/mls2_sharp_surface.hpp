// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <pcl/common/copy_point.h>
#include <pcl/surface/mls2_sharp_surface.h>

#include <stdexcept>

template <typename PointInT, typename PointOutT>
void pcl::MLS2SharpSurface<PointInT, PointOutT>::performProcessing(PointCloudOut& output) {
  const bool succeeded = tryReconstruction([&] {
    if (!input_) throw std::invalid_argument("no input cloud is set");
    PointCloudOut result;
    const auto make_output = [&](const Indices* source_indices) {
      if (source_indices != nullptr)
        learned::copySelectedPoints(*input_, *source_indices, result);
      else if (!input_->empty())
        copyPointCloud(*input_, result);
      result.header = input_->header;
      return learned::writableRecordsOf(result);
    };
    const auto search = learned::SearchAdapter<PointInT>::of(search_, input_);
    const Eigen::Vector4d origin = input_->sensor_origin_.template cast<double>();
    learned::SurfaceCloudView view{learned::recordsOf(*input_), make_output};
    view.sensor_origin = origin.head<3>();
    view.selection = fake_indices_ ? nullptr : indices_.get();
    view.search = search.get();
    view.write_labels = !traits::has_label_v<PointInT>;
    if (distinct_cloud_) view.distinct_cloud = learned::recordsOf(*distinct_cloud_);
    const bool all_finite = reconstructRecords(view, input_->header);
    result.is_dense = result.is_dense && all_finite;
    output = std::move(result);
  });
  if (!succeeded && static_cast<const void*>(&output) != input_.get()) output.clear();
}

template <typename PointInT, typename PointOutT>
void pcl::MLS2SharpSurface<PointInT, PointOutT>::reconstruct(PolygonMesh& mesh) {
  PointCloudOut points;
  process(points);
  getMesh(mesh);
}

template <typename PointT>
void pcl::MLS2Reconstruction<PointT>::performReconstruction(PolygonMesh& mesh) {
  surface_.setInputCloud(this->input_);
  surface_.setIndices(this->fake_indices_ ? IndicesPtr() : this->indices_);
  if (this->tree_) surface_.setSearchMethod(this->tree_);
  surface_.reconstruct(mesh);
}

template <typename PointT>
void pcl::MLS2Reconstruction<PointT>::performReconstruction(PointCloud<PointT>& points,
                                                            std::vector<Vertices>& polygons) {
  PolygonMesh mesh;
  performReconstruction(mesh);
  polygons = std::move(mesh.polygons);
  if (!surface_.getError().empty() && &points == this->input_.get()) return;
  PointCloud<PointXYZ> vertices;
  if (!polygons.empty()) fromPCLPointCloud2(mesh.cloud, vertices);
  points.clear();
  if (!vertices.empty()) copyPointCloud(vertices, points);
}
