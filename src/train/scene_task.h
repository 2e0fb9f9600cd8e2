#pragma once

#include "train/scenes.h"
#include "train/task.h"

namespace pcl::learned {

/// A task whose examples are drawn from a changing pool of scenes, each held as an `Item`.
template <class Item>
class SceneTask : public Task {
 public:
  std::size_t getSlotCount() const override { return pool_.slot_count; }

  void prepareStep(std::uint64_t step) override {
    for (std::size_t slot = 0; slot < pool_.slot_count; ++slot) {
      Random scene_random = makeExampleGenerator(step, slot);
      for (const std::uint64_t scene_id : selectSceneIds(step, slot, scene_random)) {
        auto& [cached_id, item] = items_[scene_id % items_.size()];
        if (item && cached_id == scene_id) continue;
        Random random{seed_, kScenes, scene_id};
        const bool is_scan = !data_.scans.empty() && random.bernoulli(kScanProbability);
        item = makeItem(
            is_scan ? data_.scans[random.index(data_.scans.size())] : createScene(data_.library, random),
            random);
        cached_id = scene_id;
      }
    }
  }

  torch::Tensor computeLoss(std::uint64_t step, std::size_t slot) const override {
    Random random = makeExampleGenerator(step, slot);
    const Items items = selectItems(step, slot, random);
    return evaluateExamples(items, random).loss;
  }

  Validation validate(std::uint64_t example_count) override {
    constexpr std::size_t kMaxValidationSceneCount = 24;
    constexpr double kMinInputError = 1e-30;  // avoids 0 / 0
    const std::vector<Scene>& scans = data_.held_out;
    const std::size_t scene_count =
        scans.empty() ? kMaxValidationSceneCount : std::min(kMaxValidationSceneCount, scans.size());
    while (validation_items_.size() < std::min<std::uint64_t>(scene_count, example_count)) {
      Random random{0, kValidation, validation_items_.size()};
      validation_items_.push_back(makeItem(scans.empty()
                                               ? createScene({}, random)
                                               : scans[validation_items_.size() * scans.size() / scene_count],
                                           random));
    }
    double loss = 0;
    double input_error = 0;
    double output_error = 0;
    for (std::uint64_t example = 0; example < example_count; ++example) {
      Random random{1, kValidation, example};
      const ExampleLoss example_score = evaluateExamples(
          Items(pool_.scenes_per_slot, validation_items_[example % scene_count].get()), random);
      loss += example_score.loss.template item<double>() / static_cast<double>(example_count);
      input_error += example_score.input_error;
      output_error += example_score.output_error;
    }
    return {loss, std::sqrt(output_error / std::max(input_error, kMinInputError))};
  }

 protected:
  using Items = std::vector<const Item*>;

  struct Pool {
    std::size_t slot_count;
    std::size_t scenes_per_slot = 1;
    // Generating a scene costs as much as a step, so the oldest is replaced only at this interval.
    std::uint64_t steps_per_scene = 8;
  };

  /// `data` must outlive the task.
  SceneTask(const TrainingData& data, std::uint64_t seed, const Pool& pool)
      : data_(data),
        seed_(seed),
        pool_(pool),
        items_(kPoolSceneCount + pool.slot_count * pool.scenes_per_slot) {}

  Random makeWeightGenerator() const { return {seed_, kWeights}; }
  /// Returns the scenes of a slot in the step that was last prepared, with `random` left ready for their
  /// examples.
  Items selectItems(std::uint64_t step, std::size_t slot, Random& random) const {
    Items items;
    for (const std::uint64_t scene_id : selectSceneIds(step, slot, random))
      items.push_back(items_[scene_id % items_.size()].second.get());
    return items;
  }
  Random makeExampleGenerator(std::uint64_t step, std::size_t slot) const {
    return {seed_, kPatches, step, slot};
  }

  virtual Scene createScene(const MeshLibrary& library, Random& random) const = 0;
  virtual ExampleLoss evaluateExamples(const Items& items, Random& random) const = 0;

  const TrainingData& data_;

 private:
  enum Stream : std::uint64_t { kWeights, kScenes, kPatches, kValidation };
  static constexpr std::uint64_t kPoolSceneCount = 200;
  // Generated scenes stay among a user's scans, which prevents catastrophic forgetting.
  static constexpr float kScanProbability = 0.8F;

  static std::unique_ptr<const Item> makeItem(Scene scene, [[maybe_unused]] Random& random) {
    if constexpr (std::is_same_v<Item, Scene>)
      return std::make_unique<Item>(std::move(scene));
    else
      return std::make_unique<Item>(std::move(scene), random);
  }

  std::vector<std::uint64_t> selectSceneIds(std::uint64_t step, std::size_t slot, Random& random) const {
    std::vector<std::uint64_t> scene_ids(pool_.scenes_per_slot);
    for (std::size_t i = 0; i < scene_ids.size(); ++i) {
      const std::uint64_t newest_id = step / pool_.steps_per_scene + slot * scene_ids.size() + i;
      scene_ids[i] = newest_id - random.index(std::min(newest_id + 1, kPoolSceneCount));
    }
    return scene_ids;
  }

  std::uint64_t seed_;
  Pool pool_;
  std::vector<std::pair<std::uint64_t, std::unique_ptr<const Item>>> items_;  // with their scene IDs
  std::vector<std::unique_ptr<const Item>> validation_items_;
};

}  // namespace pcl::learned
