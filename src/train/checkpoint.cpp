#include "train/checkpoint.h"

#include <format>

#include "base/atomic_file_writer.h"

namespace pcl::learned {

constexpr const char* kCheckpointKind = "checkpoint";

void saveCheckpoint(const std::filesystem::path& path, const std::string& run_description, std::uint64_t step,
                    const torch::jit::Module& network, const Optimizer& optimizer) {
  torch::jit::Module checkpoint = createModule(kCheckpointKind, "muon-adam");
  checkpoint.register_attribute("run", c10::StringType::get(), run_description);
  checkpoint.register_attribute("step", c10::IntType::get(), static_cast<std::int64_t>(step));
  checkpoint.register_attribute("state", c10::ListType::ofTensors(), optimizer.getState());
  for (const char* name : {"schedule", "neighbours"})
    if (network.hasattr(name))
      checkpoint.register_attribute(name, c10::ListType::ofInts(), network.attr(name));
  writeFileAtomically(path, [&](std::ostream& file) { checkpoint.save(file); });
}

ModelFile openCheckpoint(const std::filesystem::path& path, const std::string& run_description) {
  ModelFile checkpoint(path.string(), "cpu");
  checkModelKind(checkpoint.data, kCheckpointKind);
  if (const auto stored = checkpoint.data.getAttribute<std::string>("run", ""); stored != run_description)
    throw std::runtime_error(std::format("'{}' belongs to another run: it has {}, not {}", path.string(),
                                         stored, run_description));
  return checkpoint;
}

std::uint64_t restoreCheckpoint(const ModelFile& checkpoint, Optimizer& optimizer) {
  std::uint64_t step = 0;
  runWithErrorContext(checkpoint.data.path, [&] {
    const std::vector<torch::Tensor> stored = checkpoint.module.attr("state").toTensorVector();
    const std::vector<torch::Tensor> state = optimizer.getState();
    if (stored.size() != state.size())
      throw std::runtime_error(
          std::format("its 'state' must have {} tensors, got {}", state.size(), stored.size()));
    for (std::size_t i = 0; i < state.size(); ++i) state[i].copy_(stored[i]);
    step = checkpoint.module.attr("step").toInt();
  });
  return step;
}

}  // namespace pcl::learned
