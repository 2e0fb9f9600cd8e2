#include <format>

#include "io/text.h"
#include "io/text_layout.h"
#include "io/text_table.h"

namespace pcl::learned {
namespace {

class TextReader final : public CloudReader {
 public:
  explicit TextReader(FileFormat format) : format_(format) {}

  CloudFile read(std::string_view bytes, std::size_t max_memory_bytes) const override {
    const auto metadata = std::make_shared<TextMetadata>(bytes, max_memory_bytes);
    Cursor cursor(metadata->bytes);
    TextLayout layout(cursor, format_, *metadata);
    TextTable table(layout.names, cursor, *metadata);
    for (Tokens cells; layout.readRow(cursor, cells);) table.addRow(cells);
    if (metadata->headers.empty()) table.inferNames();
    CloudFile file = table.finish();
    if (layout.declared_count && *layout.declared_count != file.size())
      throw std::runtime_error(
          std::format("the file declares {} points and has {}{}", *layout.declared_count, file.size(),
                      file.size() < *layout.declared_count ? ", so it is truncated" : ""));
    file.format = format_;
    file.comments = layout.titles;
    file.metadata = metadata;
    return file;
  }

 private:
  FileFormat format_;
};

}  // namespace

std::unique_ptr<CloudReader> makeTextReader(FileFormat format) {
  return std::make_unique<TextReader>(format);
}

}  // namespace pcl::learned
