#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

namespace flockwire::test {

/// A file of tests/data/.
inline std::string data_path(const std::string& name) {
  return FLOCKWIRE_SOURCE_DIR "/tests/data/" + name;
}

/// A file of the reference material that may lie beside the checkout.
inline std::string shared_path(const std::string& name) {
  return FLOCKWIRE_SOURCE_DIR "/../shared/" + name;
}

#define SKIP_WITHOUT_SHARED() \
  if (!std::filesystem::exists(flockwire::test::shared_path("README.md"))) GTEST_SKIP() << "../shared is absent"

inline std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file) << "cannot open " << path;
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

/// A new folder that is removed with this object.
class TempDir {
 public:
  TempDir() { std::filesystem::create_directories(root_); }
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  std::string path(const std::string& name) const { return (root_ / name).string(); }
  std::string write(const std::string& name, std::string_view content) const {
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

 private:
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / ("flockwire-" + std::to_string(std::random_device{}()));
};

}  // namespace flockwire::test
