#include "io/cursor.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <format>

#include "cloud/field_types.h"
#include "io/limits.h"
#include "io/numbers.h"

namespace pcl::learned {
namespace {

bool isWhitespace(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

}  // namespace

Cursor::Cursor(std::string_view bytes) : remaining_(bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (remaining_.starts_with(kByteOrderMark)) remaining_.remove_prefix(kByteOrderMark.size());
  const std::string_view start = remaining_.substr(0, kMaxLineBytes);
  const std::size_t first_end = start.find_first_not_of('\r', start.find_first_of("\r\n"));
  if (start.find('\r') < start.find('\n') &&
      (first_end == std::string_view::npos || start[first_end] != '\n'))
    line_end_ = '\r';
}

bool Cursor::readRawLine() {
  line_ = {};
  while (line_.empty() && !remaining_.empty()) {
    ++line_number_;
    line_ = remaining_.substr(0, kMaxLineBytes + 1);
    line_ = line_.substr(0, line_.find(line_end_));
    if (line_.size() > kMaxLineBytes)
      fail(std::format("the length exceeds the limit of {} bytes", kMaxLineBytes));
    remaining_.remove_prefix(std::min(remaining_.size(), line_.size() + 1));
    if (std::ranges::all_of(line_, isWhitespace)) line_ = {};
  }
  while (!line_.empty() && line_.back() == '\r') line_.remove_suffix(1);
  return !line_.empty();
}

bool Cursor::readLine() {
  tokens_.clear();
  if (!readRawLine()) return false;
  for (const char* begin = line_.begin();
       (begin = std::find_if_not(begin, line_.end(), isWhitespace)) != line_.end();) {
    const char* end = std::find_if(begin, line_.end(), isWhitespace);
    tokens_.emplace_back(begin, end - begin);
    begin = end;
  }
  return true;
}

std::string Cursor::getKeyword() const { return boost::to_lower_copy(std::string(getToken(0))); }

std::string_view Cursor::getToken(std::size_t index) const {
  if (index >= tokens_.size())
    fail(std::format("expected at least {} values, got {}", index + 1, quoteExcerpt(line_)));
  return tokens_[index];
}

void Cursor::parseValue(std::size_t index, std::uint8_t type, std::uint8_t* destination) const {
  visitType(type, [&](auto value) {
    if (!parseNumber(getToken(index), value))
      fail(quoteExcerpt(getToken(index)) + " is not a number of the declared type");
    storeValue(destination, value);
  });
}

std::uint32_t Cursor::parseCount(std::size_t index) const {
  std::uint32_t value = 0;
  if (!parseNumber(getToken(index), value))
    fail(quoteExcerpt(getToken(index)) + " is not an unsigned 32-bit integer");
  return value;
}

double Cursor::parseDouble(std::size_t index) const {
  double value = 0;
  if (!parseNumber(getToken(index), value)) fail(quoteExcerpt(getToken(index)) + " is not a number");
  return value;
}

std::string_view sliceBytes(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw std::runtime_error("the file is truncated: its header declares more data than it has");
  return bytes.substr(offset, size);
}

std::string_view Cursor::readBytes(std::size_t size) {
  const std::string_view bytes = sliceBytes(remaining_, 0, size);
  remaining_.remove_prefix(size);
  return bytes;
}

void Cursor::fail(const std::string& cause) const {
  throw std::runtime_error(std::format("line {}: {}", line_number_, cause));
}

std::string quoteExcerpt(std::string_view text) {
  constexpr std::size_t kMaxLength = 60;
  return std::format("'{}{}'", text.substr(0, kMaxLength), text.size() > kMaxLength ? "..." : "");
}

}  // namespace pcl::learned
