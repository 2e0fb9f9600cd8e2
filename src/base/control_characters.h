#pragma once

#include <string>

namespace pcl::learned {

/// Replaces control characters, so that input quoted in a message cannot inject terminal escape sequences.
inline std::string replaceControlCharacters(std::string text) {
  for (char& c : text)
    if (static_cast<unsigned char>(c) < ' ' || c == 0x7F) c = c == '\t' || c == '\r' || c == '\n' ? ' ' : '?';
  return text;
}

}  // namespace pcl::learned
