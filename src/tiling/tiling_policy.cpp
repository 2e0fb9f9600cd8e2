#include "tiling/tiling_policy.h"

#include <format>

#include "denoise/model_selection.h"

namespace pcl::learned {

std::size_t countUsefulRanks(std::size_t record_count, const ModelSpec& spec, std::size_t rank_count) {
  constexpr std::size_t kMinRecordsPerRank = 20000;
  return spec.is_local ? std::clamp<std::size_t>(record_count / kMinRecordsPerRank, 1, rank_count) : 1;
}

ExecutionPlan planExecution(RecordSource& source, const Settings& settings, const MemoryBudget& budget,
                            std::size_t rank_count, bool has_checkpoint) {
  ExecutionPlan plan;
  const auto get_analysis = [&]() -> CloudAnalysis& {
    return plan.analysis ? *plan.analysis
                         : plan.analysis.emplace(source.loadRecords(), source.getSensorOrigin());
  };
  const PCLPointCloud2& layout = source.getLayout();
  const std::size_t record_count = source.getRecordCount();
  const bool may_be_frame = isModelAutomatic(settings) && layout.height > 1 &&
                            record_count * layout.point_step < budget.getMaxFileBytes();
  if (isDepthModelRequested(settings) || (may_be_frame && get_analysis().getCamera())) {
    if (!budget.fitsDepthFrame(record_count, layout.point_step))
      throw std::length_error(std::format(
          "a depth frame cannot be tiled, and one of {} x {} points does not fit in the memory allowed",
          layout.width, layout.height));
    return plan;
  }

  const auto model = loadCloudModel(settings);
  const ModelSpec& spec = model->getSpec();
  plan.uses_tiles = !budget.fitsCloud(record_count, layout.point_step, spec) ||
                    (spec.is_local && (countUsefulRanks(record_count, spec, rank_count) > 1 ||
                                       has_checkpoint || get_analysis().getSites().isTooWide()));
  if (plan.uses_tiles) plan.analysis.reset();
  return plan;
}

}  // namespace pcl::learned
