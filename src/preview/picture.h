#pragma once

#include <Eigen/Core>

#include <ostream>
#include <string_view>
#include <vector>

namespace pcl::learned {

using Color = Eigen::Array3f;

/// An RGB image with a depth buffer. Smaller depths are nearer.
class Picture {
 public:
  static constexpr int kGlyphWidth = 24;

  Picture(int width, int height);

  int width() const { return width_; }
  int height() const { return height_; }

  void drawPixel(int x, int y, float depth, const Color& color);
  /// Draws a disk around the x and y of `center` at depth z. The depth changes by `slope` per pixel.
  void drawDisk(const Eigen::Vector3f& center, float radius, const Eigen::Vector2f& slope,
                const Color& color);
  void drawLine(const Eigen::Vector3f& from, const Eigen::Vector3f& to, float radius, const Color& color);
  void drawTriangle(const Eigen::Vector3f& a, const Eigen::Vector3f& b, const Eigen::Vector3f& c,
                    const Color& color);
  /// Supports digits, signs and the capital letters of the captions.
  void drawText(std::string_view text, int left, int top);
  void drawCaption(std::string_view text) { drawText(text, kGlyphWidth, kGlyphWidth); }
  /// Copies `panel` downsampled by a factor of two, which antialiases it.
  void paste(const Picture& panel, int left, int top);

  void writePng(std::ostream& out) const;

 private:
  int width_;
  int height_;
  std::vector<Color> colors_;
  std::vector<float> depths_;
};

}  // namespace pcl::learned
