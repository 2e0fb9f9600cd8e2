#include "launch.h"

#ifdef PCL_LEARNED_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <fstream>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace pcl::learned {
namespace {

#ifdef PCL_LEARNED_MPI
class MpiRanks final : public Ranks {
 public:
  explicit MpiRanks(std::uint64_t job_hash) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    int world_size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    std::vector<std::uint64_t> hashes(world_size);
    MPI_Allgather(&job_hash, 1, MPI_UINT64_T, hashes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(std::ranges::find(hashes, job_hash) - hashes.begin()), 0,
                   &group_);
    MPI_Comm_rank(group_, &rank_);
    MPI_Comm_size(group_, &rank_count_);
    MPI_Comm local_group = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local_group);
    MPI_Comm_size(local_group, &local_rank_count_);
    MPI_Comm_free(&local_group);
  }
  ~MpiRanks() override {
    MPI_Comm_free(&group_);
    MPI_Finalize();
  }

  std::size_t getRank() const override { return rank_; }
  std::size_t getRankCount() const override { return rank_count_; }
  std::size_t getLocalRankCount() const override { return local_rank_count_; }

  void runCollective(const std::function<void()>& work) const override {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    int first_failed_rank = failure ? rank_ : rank_count_;
    MPI_Allreduce(MPI_IN_PLACE, &first_failed_rank, 1, MPI_INT, MPI_MIN, group_);
    if (first_failed_rank == rank_) std::rethrow_exception(failure);
    if (first_failed_rank < rank_count_) throw OtherRankFailed();
  }

  bool broadcastFlag(bool flag) const override {
    MPI_Bcast(&flag, 1, MPI_CXX_BOOL, 0, group_);
    return flag;
  }

 private:
  MPI_Comm group_ = MPI_COMM_NULL;  // the ranks with this job
  int rank_ = 0;
  int rank_count_ = 1;
  int local_rank_count_ = 1;
};

std::uint64_t hashJob(std::span<char* const> arguments) {
  std::string job = std::filesystem::current_path().string();
  for (const char* argument : arguments) (job += '\0') += argument;
  return std::hash<std::string>()(job);
}

/// A rank can initialize MPI only once, even if it is a script that runs this program several times. The
/// first run leaves a marker in the launcher's private directory, which the launcher removes.
bool claimRank(const char* rank) {
  const char* directory = std::getenv("PMIX_SERVER_TMPDIR");
  const char* job = std::getenv("PMIX_NAMESPACE");
  if (directory == nullptr || job == nullptr) return true;
  const auto marker = std::filesystem::path(directory) /
                      std::format("pcl_learned.{:x}.{}", std::hash<std::string_view>()(job), rank);
  return std::ofstream(marker, std::ios::noreplace).is_open() || errno != EEXIST;
}
#endif

}  // namespace

std::unique_ptr<Ranks> joinRanks([[maybe_unused]] std::span<char* const> arguments) {
  const char* rank = std::getenv("PMIX_RANK");  // set by mpirun and srun
#ifdef PCL_LEARNED_MPI
  // Started alone, MPI would launch a daemon and open ports for nothing.
  if (rank != nullptr && claimRank(rank)) return std::make_unique<MpiRanks>(hashJob(arguments));
#else
  if (rank != nullptr && std::string_view(rank) != "0")
    throw std::runtime_error(
        "this build has no MPI, so each rank would do all the work; build with -DPCL_LEARNED_MPI=ON");
#endif
  return std::make_unique<Ranks>();
}

}  // namespace pcl::learned
