#include "io/format_table.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <array>
#include <format>

#include "io/las.h"
#include "io/laz.h"
#include "io/pcd.h"
#include "io/ply.h"
#include "io/ptx.h"
#include "io/text.h"

namespace pcl::learned {
namespace {

auto makeFormatTable() {
  using enum FileFormat;
#ifdef PCL_LEARNED_NO_LAZ
  const LazCodec* const laz_codec = nullptr;
  constexpr std::string_view kLazUnavailableReason = kLazUnavailableMessage;
#else
  const LazCodec* const laz_codec = &getLazCodec();
  constexpr std::string_view kLazUnavailableReason;
#endif
  return std::to_array<FormatInfo>({
      {kPcd,
       {".pcd"},
       {.is_loaded_by_pcl = true,
        .stores_comments = true,
        .stores_pose_and_shape = true,
        .packs_color = true,
        .normal_prefix = "normal_"},
       makePcdReader(),
       makePcdWriter()},
      {kPly,
       {".ply"},
       {.is_loaded_by_pcl = true, .stores_comments = true, .stores_pose_and_shape = true},
       makePlyReader(),
       makePlyWriter()},
      {kLas,
       {".las"},
       {.stores_classification_flags = true, .normal_prefix = "normal_"},
       makeLasReader(laz_codec),
       makeLasWriter(nullptr)},
      {kLaz,
       {".laz"},
       {.is_compressed = true, .stores_classification_flags = true, .normal_prefix = "normal_"},
       makeLasReader(laz_codec),
       makeLasWriter(laz_codec),
       kLazUnavailableReason},
      {kText, {".xyz", ".txt", ".asc"}, {.is_text = true}, makeTextReader(kText), makeTextWriter(kText)},
      {kCsv, {".csv"}, {.is_text = true}, makeTextReader(kCsv), makeTextWriter(kCsv)},
      {kPts, {".pts"}, {.is_text = true}, makeTextReader(kPts), makeTextWriter(kPts)},
      {kPtx, {".ptx"}, {.is_text = true, .stores_pose_and_shape = true}, makePtxReader(), makePtxWriter()},
  });
}

const auto& getFormatTable() {
  static const auto kTable = makeFormatTable();
  return kTable;
}

const FormatInfo& findFormatInfo(FileFormat format) {
  return *std::ranges::find(getFormatTable(), format, &FormatInfo::format);
}

}  // namespace

bool isFormatAvailable(FileFormat format) { return findFormatInfo(format).unavailable_reason.empty(); }

const FormatInfo& getFormatInfo(FileFormat format) {
  const FormatInfo& info = findFormatInfo(format);
  if (!info.unavailable_reason.empty()) throw std::runtime_error(std::string(info.unavailable_reason));
  return info;
}

FileFormat getFileFormat(const std::filesystem::path& path) {
  const std::string extension = boost::to_lower_copy(path.extension().string());
  std::string supported;
  for (const FormatInfo& info : getFormatTable()) {
    for (const std::string_view candidate : info.extensions) supported += std::format(" {}", candidate);
    if (!std::ranges::contains(info.extensions, extension)) continue;
    if (info.unavailable_reason.empty()) return info.format;
    throw std::runtime_error(std::format("cannot use '{}': {}", path.string(), info.unavailable_reason));
  }
  const std::string cause = extension.empty() ? "the path has no extension"
                                              : std::format("the format '{}' is not supported", extension);
  throw std::runtime_error(std::format("cannot use '{}': {}; use one of{}", path.string(), cause, supported));
}

}  // namespace pcl::learned
