#pragma once

#include <pcl/PCLPointField.h>

#include "io/cursor.h"

namespace pcl::learned {

/// Splits a line at each `separator` outside quotes. Strips padding and quotes from the cells.
/// A space as separator stands for any run of spaces and tabs.
void splitCells(std::string_view line, char separator, Tokens& cells);

/// Replaces each doubled quote with a single one.
std::string unescapeQuotes(std::string_view cell);

/// Accepts a decimal point or a decimal comma.
bool parseDecimal(std::string_view cell, double& value);

/// Whether the cell is empty, or marks a missing value as spreadsheets and R do, such as "n/a".
bool isMissingValue(std::string_view cell);

/// Appends the number of a PCLPointField type at `bytes`, with the fewest digits that round-trip.
void appendNumber(const std::uint8_t* bytes, std::uint8_t type, std::string& text);

/// Quotes `text` if necessary. `escapes_formula` prevents a spreadsheet from evaluating it.
std::string formatStringCell(const std::string& text, char separator, bool escapes_formula);

/// Returns the offsets of the fields that processing may change, which makes their input cells stale.
/// The first three are x, y and z.
std::vector<std::size_t> findComputedOffsets(const std::vector<PCLPointField>& fields);

}  // namespace pcl::learned
