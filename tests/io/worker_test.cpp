#include "io/worker.hpp"

#include <gmock/gmock.h>

#include <future>

namespace flockwire::io {
namespace {

TEST(BackgroundWriter, KeepsAMebibyteForAStalledStreamAndCountsTheRest) {
  std::promise<void> stalled;
  std::promise<void> released;
  std::promise<std::string> rest;
  BackgroundWriter writer([&](const std::string& text) {
    if (text != "first") return rest.set_value(text);
    stalled.set_value();
    released.get_future().wait();
  });
  writer.write("first");
  stalled.get_future().wait();
  for (int line = 0; line < 1030; ++line) writer.write(std::string(1023, 'x') + '\n');
  EXPECT_EQ(writer.waiting_bytes(), 1U << 20);
  released.set_value();
  EXPECT_EQ(rest.get_future().get().substr(1 << 20), "(6 lines left out while the output stood still)\n");
  writer.flush();
}

}  // namespace
}  // namespace flockwire::io
