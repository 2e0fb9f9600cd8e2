#include "io/text_cells.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

#include "base/control_characters.h"
#include "cloud/columns.h"
#include "cloud/field_types.h"
#include "io/numbers.h"

namespace pcl::learned {

void splitCells(std::string_view line, char separator, Tokens& cells) {
  const char other_padding = separator == '\t' ? ' ' : '\t';
  const char other_separator = separator == ' ' ? '\t' : separator;
  const auto is_padding = [=](char c) { return c == ' ' || c == other_padding; };
  const auto is_separator = [=](char c) { return c == separator || c == other_separator; };
  cells.clear();
  for (const char* next = line.begin();; ++next) {
    const char* begin = std::find_if_not(next, line.end(), is_padding);
    if (begin == line.end() && separator == ' ') return;
    next = begin;
    while (next != line.end() && *next == '"') {
      next = std::find(next + 1, line.end(), '"');
      if (next != line.end()) ++next;
    }
    next = std::find_if(next, line.end(), is_separator);
    std::string_view cell(begin, next - begin);
    while (!cell.empty() && is_padding(cell.back())) cell.remove_suffix(1);
    const bool is_quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    if (is_quoted) cell = cell.substr(1, cell.size() - 2);
    cells.emplace_back(cell.begin(), cell.end());
    if (next == line.end()) return;
  }
}

std::string unescapeQuotes(std::string_view cell) {
  return boost::replace_all_copy(std::string(cell), "\"\"", "\"");
}

bool parseDecimal(std::string_view cell, double& value) {
  if (parseExact(cell, value)) return true;
  const std::size_t comma = cell.find(',');
  return comma != std::string_view::npos && parseExact(std::string(cell).replace(comma, 1, "."), value);
}

bool isMissingValue(std::string_view cell) {
  return std::ranges::any_of(std::array{"", "n/a", "#n/a", "na", "null", "none"}, [&](const char* marker) {
    return boost::iequals(cell, marker, std::locale::classic());
  });
}

void appendNumber(const std::uint8_t* bytes, std::uint8_t type, std::string& text) {
  constexpr double kMaxFixedMagnitude = 1e15;  // larger values use an exponent
  visitType(type, [&]<class Number>(Number) {
    const auto value = loadValue<Number>(bytes);
    std::array<char, 32> digits;
    char* const end = digits.data() + digits.size();
    if constexpr (std::is_floating_point_v<Number>) {
      if (std::abs(value) >= 1 && std::abs(value) < kMaxFixedMagnitude) {  // 5000000, not 5e+06
        text.append(digits.data(),
                    std::to_chars(digits.data(), end, value, std::chars_format::fixed).ptr - digits.data());
        return;
      }
    }
    text.append(digits.data(), std::to_chars(digits.data(), end, value).ptr - digits.data());
  });
}

std::string formatStringCell(const std::string& text, char separator, bool escapes_formula) {
  std::string cell = replaceControlCharacters(text);
  double number = 0;
  if (escapes_formula && cell.find_first_of("=+-@") == 0 && !parseDecimal(cell, number)) cell.insert(0, "'");
  const bool is_plain = cell.find_first_of({separator, '"', ' ', ';'}) == std::string::npos &&
                        cell.find_first_of("#/%") != 0 && (!cell.empty() || separator != ' ');
  return is_plain ? cell : '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

std::vector<std::size_t> findComputedOffsets(const Fields& fields) {
  std::vector<std::size_t> offsets(std::from_range, VectorColumn::findPositions(fields).getOffsets());
  if (const auto normals = VectorColumn::findNormals(fields)) offsets.append_range(normals->getOffsets());
  if (const PCLPointField* flags = findScalarField(fields, "classification_flags"))
    offsets.push_back(flags->offset);
  return offsets;
}

}  // namespace pcl::learned
