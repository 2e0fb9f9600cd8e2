#include <pcl/console/print.h>
#include <pcl/learned/processor.h>

#include "base/control_characters.h"
#include "base/parallel.h"

namespace pcl::learned {

bool Processor::attempt(const char* class_name, const std::function<void()>& work) {
  error_.clear();
  report_ = {};
  try {
    getSettings().check();
    const ThreadLimit limit(getSettings().threads);
    work();
    if (!report_.warning.empty()) PCL_WARN("[pcl::%s] %s\n", class_name, report_.warning.c_str());
    return true;
  } catch (const std::bad_alloc&) {
    error_ = "out of memory";
  } catch (const std::exception& error) {
    error_ = replaceControlCharacters(error.what());
  }
  report_ = {};
  PCL_ERROR("[pcl::%s] %s\n", class_name, error_.c_str());
  return false;
}

}  // namespace pcl::learned
