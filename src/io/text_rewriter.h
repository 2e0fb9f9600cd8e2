#pragma once

#include "io/text_metadata.h"

namespace pcl::learned {

/// Writes the text file that `file` was read from, changing only the computed cells and the point counts. A
/// removed point's row is omitted, and an added point repeats the row of its source point. `adds_header`
/// writes a line of column names to a file that has none.
void rewriteText(const CloudFile& file, const TextMetadata& metadata, bool adds_header, std::ostream& out);

}  // namespace pcl::learned
