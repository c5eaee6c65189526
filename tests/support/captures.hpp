#pragma once

#include "tools/capture/reader.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace flockwire::test {

/// A datagram that owns its bytes.
struct Captured {
  std::uint64_t frame = 0;
  Time time{};
  Endpoint from;
  Endpoint to;
  Bytes bytes;

  capture::Datagram view() const { return {frame, time, from, to, bytes}; }
};

inline std::vector<Captured> read_capture(const std::string& path) {
  std::vector<Captured> all;
  auto reader = capture::Reader::open(path);
  EXPECT_TRUE(reader) << reader.error().message;
  while (const auto next = reader ? reader->next() : std::nullopt) {
    all.push_back({next->frame, next->time, next->from, next->to, {next->bytes.begin(), next->bytes.end()}});
  }
  return all;
}

}  // namespace flockwire::test
