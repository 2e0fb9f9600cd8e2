#pragma once

#include <array>
#include <ostream>

namespace pcl::learned::test {

struct TestBackend {
  const char* name;   // as in `Report::backend`
  const char* model;  // a model that runs the shipped cloud network on this backend
};

inline void PrintTo(const TestBackend& backend, std::ostream* out) { *out << backend.name; }

constexpr std::array kTestBackends = {
    TestBackend{"fused", "auto"},
#ifdef PCL_LEARNED_SCRIPTED_MODEL
    TestBackend{"scripted", PCL_LEARNED_SCRIPTED_MODEL},
#endif
};

}  // namespace pcl::learned::test
