#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstring>
#include <random>

// Messages with a known ground truth, for the tests of both versions of ROS.
namespace pcl_learned_ros::test {

/// A lidar driver's point, with padding.
struct Record {
  std::array<float, 3> position;
  std::uint16_t ring;
  std::array<std::uint8_t, 2> padding;
  double time;
};

constexpr float kNoise = 0.004F;

template <class Cloud>
Cloud makeMessage(const std::vector<Record>& records, std::uint32_t height = 1) {
  Cloud cloud;
  cloud.header.frame_id = "sensor";
  cloud.height = height;
  cloud.width = records.size() / height;
  cloud.point_step = sizeof(Record);
  cloud.row_step = cloud.width * cloud.point_step;
  for (const auto& [name, offset, type] :
       {std::tuple{"x", 0, 7}, {"y", 4, 7}, {"z", 8, 7}, {"ring", 12, 4}, {"time", 16, 8}}) {
    auto& field = cloud.fields.emplace_back();
    field.name = name;
    field.offset = offset;
    field.datatype = type;
    field.count = 1;
  }
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(records.data());
  cloud.data.assign(bytes, bytes + records.size() * sizeof(Record));
  return cloud;
}

/// A depth frame of a wall at z = 1.
template <class Cloud>
Cloud makeWallFrame(int width = 80, int height = 60) {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): reproducible
  std::normal_distribution<float> depths(1, kNoise);
  std::vector<Record> records;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float depth = depths(engine);
      records.push_back({{depth * (x - 0.5F * width) / width, depth * (y - 0.5F * height) / width, depth},
                         static_cast<std::uint16_t>(y),
                         {0xAB, 0xCD},
                         1e9 + 1e-6 * x});
    }
  }
  return makeMessage<Cloud>(records, height);
}

/// The unit cube with one corner at the origin.
template <class Cloud>
Cloud makeNoisyCube(std::size_t count = 9000) {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): reproducible
  std::uniform_real_distribution<float> coordinates;
  std::normal_distribution<float> noise(0, kNoise);
  std::vector<Record> records(count);
  for (std::size_t i = 0; i < count; ++i) {
    records[i].position = {coordinates(engine), coordinates(engine), coordinates(engine)};
    records[i].position[i % 3] = static_cast<float>(i % 2) + noise(engine);
  }
  return makeMessage<Cloud>(records);
}

/// Returns the values of a float field.
template <class Cloud>
std::vector<float> readField(const Cloud& cloud, const std::string& name) {
  std::vector<float> values;
  for (const auto& field : cloud.fields)
    for (std::size_t offset = field.offset; field.name == name && offset < cloud.data.size();
         offset += cloud.point_step)
      std::memcpy(&values.emplace_back(), &cloud.data[offset], sizeof(float));
  return values;
}

template <class Cloud>
double computeRmsError(const Cloud& cloud, const std::string& name, double expected) {
  const std::vector<float> values = readField(cloud, name);
  double sum = 0;
  for (const float value : values) sum += (value - expected) * (value - expected);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

template <class Cloud>
void expectCleanWall(const Cloud& input, Cloud output) {
  EXPECT_LT(computeRmsError(output, "z", 1), kNoise / 3);
  ASSERT_EQ(output.data.size(), input.data.size());
  for (std::size_t offset = 0; offset < input.data.size(); offset += input.point_step)
    std::memcpy(&output.data[offset], &input.data[offset], sizeof(Record::position));
  EXPECT_TRUE(output == input) << "something other than the positions has changed";
}

}  // namespace pcl_learned_ros::test
