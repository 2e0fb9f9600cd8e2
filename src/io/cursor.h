#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pcl::learned {

using Tokens = std::vector<std::string_view>;

/// Reads a file's bytes as lines of whitespace-separated tokens, or as binary data, with bounds checks.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes);

  /// Advances to the next line that is not blank. Returns false at the end of the file.
  bool readLine();
  /// As `readLine`, without tokenizing.
  bool readRawLine();
  std::string_view getLine() const { return line_; }
  const Tokens& getTokens() const { return tokens_; }
  std::string_view getToken(std::size_t index) const;
  /// Returns the first token in lowercase.
  std::string getKeyword() const;

  /// Parses the token at `index` as the PCLPointField `type` and stores it at `destination`.
  void parseValue(std::size_t index, std::uint8_t type, std::uint8_t* destination) const;
  std::uint32_t parseCount(std::size_t index) const;
  double parseDouble(std::size_t index) const;

  std::string_view readBytes(std::size_t size);
  std::string_view getRemaining() const { return remaining_; }
  char getLineEnd() const { return line_end_; }

  /// Throws an error with the current line number.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string_view remaining_;
  std::string_view line_;
  Tokens tokens_;
  std::size_t line_number_ = 0;
  char line_end_ = '\n';  // or '\r', as in classic Mac OS
};

/// Quotes the start of `text` for an error message.
std::string quoteExcerpt(std::string_view text);

/// As `substr`, but throws if the file ends before the slice does.
std::string_view sliceBytes(std::string_view bytes, std::size_t offset, std::size_t size);

}  // namespace pcl::learned
