#include "preview/picture.h"

#include <png.h>

#include <Eigen/LU>

#include <array>
#include <limits>
#include <map>

namespace pcl::learned {
namespace {

constexpr float kOverlayDepth = std::numeric_limits<float>::lowest();

/// The glyphs of the captions, as seven rows of five bits.
const std::map<char, std::array<int, 7>> kGlyphs = {
    {'A', {14, 17, 17, 31, 17, 17, 17}}, {'B', {30, 17, 17, 30, 17, 17, 30}},
    {'C', {14, 17, 16, 16, 16, 17, 14}}, {'E', {31, 16, 16, 30, 16, 16, 31}},
    {'F', {31, 16, 16, 30, 16, 16, 16}}, {'H', {17, 17, 17, 31, 17, 17, 17}},
    {'I', {14, 4, 4, 4, 4, 4, 14}},      {'L', {16, 16, 16, 16, 16, 16, 31}},
    {'M', {17, 27, 21, 21, 17, 17, 17}}, {'N', {17, 25, 25, 21, 19, 19, 17}},
    {'O', {14, 17, 17, 17, 17, 17, 14}}, {'P', {30, 17, 17, 30, 16, 16, 16}},
    {'R', {30, 17, 17, 30, 20, 18, 17}}, {'S', {15, 16, 16, 14, 1, 1, 30}},
    {'T', {31, 4, 4, 4, 4, 4, 4}},       {'U', {17, 17, 17, 17, 17, 17, 14}},
    {'V', {17, 17, 17, 17, 17, 10, 4}},  {' ', {}},
    {'0', {14, 17, 19, 21, 25, 17, 14}}, {'1', {4, 12, 4, 4, 4, 4, 14}},
    {'2', {14, 17, 1, 2, 4, 8, 31}},     {'3', {30, 1, 1, 14, 1, 1, 30}},
    {'4', {2, 6, 10, 18, 31, 2, 2}},     {'5', {31, 16, 30, 1, 1, 17, 14}},
    {'6', {6, 8, 16, 30, 17, 17, 14}},   {'7', {31, 1, 2, 4, 8, 8, 8}},
    {'8', {14, 17, 17, 14, 17, 17, 14}}, {'9', {14, 17, 17, 15, 1, 2, 12}},
    {'.', {0, 0, 0, 0, 0, 12, 12}},      {'-', {0, 0, 0, 14, 0, 0, 0}},
    {'+', {0, 4, 4, 31, 4, 4, 0}}};

}  // namespace

Picture::Picture(int width, int height)
    : width_(width),
      height_(height),
      colors_(static_cast<std::size_t>(width) * height, Color::Ones()),
      depths_(colors_.size(), std::numeric_limits<float>::infinity()) {}

void Picture::drawPixel(int x, int y, float depth, const Color& color) {
  if (x < 0 || y < 0 || x >= width_ || y >= height_) return;
  const std::size_t pixel = static_cast<std::size_t>(y) * width_ + x;
  if (!(depth <= depths_[pixel])) return;
  depths_[pixel] = depth;
  colors_[pixel] = color;
}

void Picture::drawDisk(const Eigen::Vector3f& center, float radius, const Eigen::Vector2f& slope,
                       const Color& color) {
  constexpr float kMaxCoordinate = 1e5F;     // pixels
  constexpr float kMinSquaredRadius = 0.6F;  // pixels squared; every disk covers a pixel
  constexpr float kRimDepthBias = 0.4F;      // radii
  if (!(center.head<2>().array().abs() < kMaxCoordinate).all()) return;
  for (auto y = static_cast<int>(center.y() - radius); y <= static_cast<int>(center.y() + radius) + 1; ++y) {
    for (auto x = static_cast<int>(center.x() - radius); x <= static_cast<int>(center.x() + radius) + 1;
         ++x) {
      const Eigen::Vector2f offset = Eigen::Vector2i(x, y).cast<float>() - center.head<2>();
      const float depth_offset = slope.dot(offset);
      // The depth bias assigns each pixel to the nearest center among coplanar disks.
      if (offset.squaredNorm() + depth_offset * depth_offset <= radius * radius ||
          offset.squaredNorm() < kMinSquaredRadius)
        drawPixel(x, y, center.z() + depth_offset + kRimDepthBias * offset.squaredNorm() / radius, color);
    }
  }
}

void Picture::drawLine(const Eigen::Vector3f& from, const Eigen::Vector3f& to, float radius,
                       const Color& color) {
  constexpr float kMaxLength = 1e4F;  // pixels
  const float length = (to - from).head<2>().norm();
  if (!(length < kMaxLength)) return;
  const int step_count = static_cast<int>(length) + 1;
  for (int step = 0; step <= step_count; ++step)
    drawDisk(from + (to - from) * step / step_count, radius, Eigen::Vector2f::Zero(), color);
}

void Picture::drawTriangle(const Eigen::Vector3f& a, const Eigen::Vector3f& b, const Eigen::Vector3f& c,
                           const Color& color) {
  constexpr float kTolerance = 1e-4F;  // barycentric; closes the gaps between triangles
  Eigen::Matrix2f edges;
  edges << (b - a).head<2>(), (c - a).head<2>();
  const Eigen::Matrix2f to_barycentric = edges.inverse();
  const Eigen::Array2f size = Eigen::Array2i(width_, height_).cast<float>();
  const Eigen::Array2i low = a.cwiseMin(b).cwiseMin(c).head<2>().array().max(0).min(size).cast<int>();
  const Eigen::Array2i high = a.cwiseMax(b).cwiseMax(c).head<2>().array().max(0).min(size).cast<int>();
  for (int y = low.y(); y <= high.y(); ++y) {
    for (int x = low.x(); x <= high.x(); ++x) {
      const Eigen::Vector2f barycentric =
          to_barycentric * (Eigen::Vector2i(x, y).cast<float>() - a.head<2>());
      if (barycentric.minCoeff() >= -kTolerance && barycentric.sum() <= 1 + kTolerance)
        drawPixel(x, y, a.z() + barycentric.dot(Eigen::Vector2f(b.z() - a.z(), c.z() - a.z())), color);
    }
  }
}

void Picture::drawText(std::string_view text, int left, int top) {
  constexpr int kPixelsPerBit = kGlyphWidth / 6;
  for (const char letter : text) {
    for (int y = 0; y < 7 * kPixelsPerBit; ++y)
      for (int x = 0; x < 5 * kPixelsPerBit; ++x)
        if ((kGlyphs.at(letter)[y / kPixelsPerBit] >> (4 - x / kPixelsPerBit) & 1) != 0)
          drawPixel(left + x, top + y, kOverlayDepth, Color::Constant(0.2F));
    left += kGlyphWidth;
  }
}

void Picture::paste(const Picture& panel, int left, int top) {
  for (int y = 0; y < panel.height_ / 2; ++y) {
    for (int x = 0; x < panel.width_ / 2; ++x) {
      const Color* corner = &panel.colors_[2 * (static_cast<std::size_t>(y) * panel.width_ + x)];
      drawPixel(left + x, top + y, kOverlayDepth,
                (corner[0] + corner[1] + corner[panel.width_] + corner[panel.width_ + 1]) / 4);
    }
  }
}

void Picture::writePng(std::ostream& out) const {
  std::vector<std::uint8_t> bytes;
  for (const Color& color : colors_)
    for (const float channel : color)
      bytes.push_back(static_cast<std::uint8_t>(std::lround(255 * std::clamp(channel, 0.F, 1.F))));
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> png(size);
  if (png_image_write_to_memory(&image, png.data(), &size, 0, bytes.data(), 0, nullptr) == 0)
    throw std::runtime_error(std::string("cannot encode the PNG image: ") + image.message);
  out.write(png.data(), static_cast<std::streamsize>(size));
}

}  // namespace pcl::learned
