#include "io/ptx.h"

#include <format>

#include "cloud/columns.h"
#include "io/numbers.h"
#include "io/record_reading.h"
#include "io/text_cells.h"
#include "io/text_rewriter.h"
#include "io/text_table.h"

namespace pcl::learned {
namespace {

constexpr std::size_t kCellsWithoutColor = 4;
constexpr std::size_t kCellsWithColor = 7;

struct ScanHeader {
  std::size_t column_count;
  std::size_t row_count;
  Eigen::Affine3d pose;
};

void readHeaderLine(Cursor& cursor, std::size_t token_count) {
  if (!cursor.readLine()) throw std::runtime_error("the file is truncated in the header of a scan");
  if (cursor.getTokens().size() != token_count)
    cursor.fail(std::format("expected {} values in this line of a PTX header, got {}", token_count,
                            quoteExcerpt(cursor.getLine())));
}

ScanHeader readScanHeader(Cursor& cursor) {
  constexpr double kOrthonormalTolerance = 0.01;
  ScanHeader header{0, 0, Eigen::Affine3d::Identity()};
  for (std::size_t* count : {&header.column_count, &header.row_count}) {
    readHeaderLine(cursor, 1);
    *count = cursor.parseCount(0);
  }
  // The position and the axes, which the matrix repeats.
  for (int line = 0; line < 4; ++line) readHeaderLine(cursor, 3);
  for (int column = 0; column < 4; ++column) {  // the matrix is stored transposed
    readHeaderLine(cursor, 4);
    for (int row = 0; row < 3; ++row) header.pose(row, column) = cursor.parseDouble(row);
  }
  if (!header.pose.matrix().allFinite() || !header.pose.linear().isUnitary(kOrthonormalTolerance))
    cursor.fail("the scan's matrix is not a rotation and a translation");
  return header;
}

bool hasMoreLines(Cursor cursor) { return cursor.readRawLine(); }

/// A missing return may lack the color that the other rows have.
bool hasColorColumns(Cursor cursor) {
  while (cursor.readLine() && cursor.getTokens().size() >= kCellsWithoutColor) {
    if (cursor.getTokens().size() == kCellsWithColor) return true;
    if (cursor.parseDouble(0) != 0) break;
  }
  return false;
}

CloudFile readScans(TextMetadata& metadata) {
  Cursor cursor(metadata.bytes);
  std::vector<ScanHeader> headers = {readScanHeader(cursor)};
  std::vector<std::string> names = {"x", "y", "z", "intensity"};
  if (hasColorColumns(cursor)) names.insert(names.end(), kColorChannels.begin(), kColorChannels.end());
  TextTable table(names, cursor, metadata);
  for (Tokens cells;; headers.push_back(readScanHeader(cursor))) {
    metadata.scans.push_back({metadata.getOffset(cursor.getRemaining()), {}, headers.back().pose});
    for (std::size_t i = 0; i < headers.back().column_count * headers.back().row_count; ++i) {
      if (!cursor.readRawLine())
        throw std::runtime_error(std::format("the file is truncated after {} points of a scan", i));
      splitCells(cursor.getLine(), metadata.separator, cells);
      if (cells.size() != kCellsWithoutColor && cells.size() != names.size())
        cursor.fail(std::format("expected {} values, got {}", names.size(), quoteExcerpt(cursor.getLine())));
      for (const std::string_view cell : cells)
        if (double value = 0; !parseExact(cell, value)) cursor.fail(quoteExcerpt(cell) + " is not a number");
      cells.resize(names.size(), "0");
      table.addRow(cells);
    }
    if (!hasMoreLines(cursor)) break;
  }

  CloudFile file = table.finish();
  const WritableRecords records = writableRecordsOf(file.cloud);
  const VectorColumn positions = VectorColumn::findPositions(records.fields);
  for (std::size_t record = 0; const ScanHeader& header : headers) {
    for (const std::size_t end = record + header.column_count * header.row_count; record < end; ++record) {
      const Eigen::Vector3d point = positions.read(records[record]);
      positions.write(records[record],
                      point.isZero(0) ? Eigen::Vector3d::Constant(std::nan("")).eval() : header.pose * point);
    }
  }
  if (headers.size() == 1 && file.size() > 0) {
    setShape(file.cloud, headers[0].row_count, headers[0].column_count);  // stored column by column
    Eigen::Vector3d::Map(file.origin.data()) = headers[0].pose.translation();
  }
  return file;
}

class PtxReader final : public CloudReader {
 public:
  CloudFile read(std::string_view bytes, std::size_t max_memory_bytes) const override {
    const auto metadata = std::make_shared<TextMetadata>(bytes, max_memory_bytes);
    metadata->has_scanner_grids = true;
    CloudFile file = readScans(*metadata);
    file.format = FileFormat::kPtx;
    file.metadata = metadata;
    return file;
  }
};

class PtxWriter final : public CloudWriter {
 public:
  void write(const CloudFile& file, std::ostream& out, std::vector<std::string>& notes) const override {
    const TextMetadata& metadata = *file.findMetadata<TextMetadata>();
    if (file.cloud.fields.size() > metadata.field_count)
      notes.push_back(formatLossNote("normals and all other new fields", ".pcd"));
    rewriteText(file, metadata, /*adds_header=*/false, out);
  }

  void checkCanWrite(const CloudFile& file) const override {
    const auto* metadata = file.findMetadata<TextMetadata>();
    if (metadata == nullptr || !metadata->has_scanner_grids || file.size() != metadata->row_count)
      throw std::runtime_error("PTX is written only from PTX, with the same points; write another format");
  }

  void checkCanDropPoints(const CloudFile& file) const override {
    if (file.cloud.height <= 1)
      throw std::runtime_error("removing points would invalidate the PTX scan grids; write another format");
  }
};

}  // namespace

std::unique_ptr<CloudReader> makePtxReader() { return std::make_unique<PtxReader>(); }
std::unique_ptr<CloudWriter> makePtxWriter() { return std::make_unique<PtxWriter>(); }

}  // namespace pcl::learned
