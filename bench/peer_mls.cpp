#include "peer_mls.h"

#include <pcl/search/kdtree.h>
#include <pcl/surface/mls.h>

namespace pcl::learned {

TimedPoints runMls(const Points& points, double radius, unsigned threads) {
  MovingLeastSquares<PointXYZ, PointXYZ> mls;
  mls.setInputCloud(toPointCloud(points));
  mls.setSearchMethod(std::make_shared<search::KdTree<PointXYZ>>(false));  // unsorted results are faster
  mls.setSearchRadius(radius);
  mls.setPolynomialOrder(2);
  mls.setNumberOfThreads(threads);
  mls.setCacheMLSResults(threads > 1);  // without the cache, threads share one result
  PointCloud<PointXYZ> fitted;
  TimedPoints result{points, measureSeconds([&] { mls.process(fitted); })};
  for (std::size_t i = 0; i < fitted.size(); ++i)
    if (fitted[i].getVector3fMap().allFinite())
      result.points[mls.getCorrespondingIndices()->indices[i]] = fitted[i].getVector3fMap();
  return result;
}

}  // namespace pcl::learned
