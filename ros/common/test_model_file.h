#pragma once

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>

namespace pcl_learned_ros::test {

/// A temporary copy of a shipped model, which reports whether any process opens it.
class WatchedModelFile {
 public:
  explicit WatchedModelFile(const std::string& model_name) {
    std::string directory = std::filesystem::temp_directory_path() / "pcl_learned_ros_XXXXXX";
    if (mkdtemp(directory.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "mkdtemp");
    path_ = std::filesystem::path(directory) / "copy.pt";
    std::filesystem::copy_file(std::filesystem::path(MODEL_DIRECTORY) / (model_name + ".pt"), path_);
    if (inotify_add_watch(descriptor_, path_.c_str(), IN_OPEN) < 0)
      throw std::system_error(errno, std::generic_category(), "inotify_add_watch");
  }
  WatchedModelFile(const WatchedModelFile&) = delete;
  WatchedModelFile& operator=(const WatchedModelFile&) = delete;
  ~WatchedModelFile() {
    close(descriptor_);
    std::error_code ignored;
    std::filesystem::remove_all(path_.parent_path(), ignored);
  }

  std::string getPath() const { return path_; }

  bool wasOpened() const {
    std::array<char, sizeof(inotify_event)> event{};
    return read(descriptor_, event.data(), event.size()) > 0;
  }

 private:
  int descriptor_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  std::filesystem::path path_;
};

}  // namespace pcl_learned_ros::test
