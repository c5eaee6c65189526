#include "tools/capture/recorder.hpp"
#include "support/captures.hpp"
#include "support/files.hpp"

#include <gmock/gmock.h>

namespace flockwire::capture {
namespace {

const Endpoint pilot{Address::v4({192, 0, 2, 1}), 5010};
const Endpoint every_address{Address{}, 5000};

void record_seconds(const RecorderOptions& options, int count) {
  const auto recorder = Recorder::open(options, [](const Error& error) { ADD_FAILURE() << error.message; });
  for (int second = 0; second < count; ++second) {
    (*recorder)->record(Time{std::chrono::seconds{second}}, pilot, every_address,
                        Bytes(942, static_cast<std::uint8_t>(second)));
  }
  EXPECT_TRUE((*recorder)->finish());
}

TEST(Recorder, KeepsBothFamiliesAndTheTime) {
  const test::TempDir folder;
  const Endpoint v6{*Address::parse("2001:db8::1"), 9};
  const Time time{std::chrono::microseconds{1'800'000'000'123'456}};
  {
    const auto recorder = Recorder::open({folder.path("a.pcap")}, {});
    (*recorder)->record(time, pilot, every_address, bytes_of("four"));
    (*recorder)->record(time, every_address, v6, bytes_of("six"));
  }
  const auto read = test::read_capture(folder.path("a.pcap"));
  ASSERT_EQ(read.size(), 2);
  EXPECT_EQ(std::tuple(read[0].time, read[0].from, to_string(read[0].to), text_of(read[0].bytes)),
            std::tuple(time, pilot, "0.0.0.0:5000", "four"));
  EXPECT_EQ(std::tuple(read[1].to, text_of(read[1].bytes)), std::tuple(v6, "six"));
}

TEST(Recorder, OverwritesOnlyWhenAsked) {
  const test::TempDir folder;
  const std::string path = folder.write("a.pcap", "precious");
  EXPECT_THAT(Recorder::open({path}, {}).error().message, testing::HasSubstr("--overwrite"));
  EXPECT_EQ(test::read_file(path), "precious");
  record_seconds({path, true}, 3);
  EXPECT_EQ(test::read_capture(path).size(), 3);
}

TEST(Recorder, AFailedStartLeavesNoTrace) {
  const test::TempDir folder;
  const std::string old = folder.write("old.pcap", "precious");
  EXPECT_TRUE(Recorder::open({old, true}, {}));
  EXPECT_EQ(test::read_file(old), "precious");
  EXPECT_TRUE(Recorder::open({folder.path("new.pcap")}, {}));
  EXPECT_FALSE(std::filesystem::exists(folder.path("new.pcap")));
}

TEST(Recorder, OverwritesAllPartsOfARotatedRecording) {
  const test::TempDir folder;
  const RecorderOptions options{.path = folder.path("a.pcap"), .overwrite = true, .rotate_bytes = 4024};
  record_seconds(options, 10);
  record_seconds(options, 5);
  EXPECT_EQ(test::read_capture(folder.path("a.001.pcap")).size(), 1);
  EXPECT_FALSE(std::filesystem::exists(folder.path("a.002.pcap")));
}

TEST(Recorder, RotatesBySizeOrAgeAndStepsOverOldParts) {
  const test::TempDir folder;
  const auto count = [&](const char* name) { return test::read_capture(folder.path(name)).size(); };
  folder.write("size.001.pcap", "precious");
  record_seconds({.path = folder.path("size.pcap"), .rotate_bytes = 4024}, 10);
  EXPECT_EQ(std::tuple(count("size.pcap"), count("size.002.pcap"), count("size.003.pcap")), std::tuple(4, 4, 2));
  EXPECT_EQ(test::read_file(folder.path("size.001.pcap")), "precious");
  record_seconds({.path = folder.path("age.pcap"), .rotate_after = std::chrono::seconds{7}}, 10);
  EXPECT_EQ(std::tuple(count("age.pcap"), count("age.001.pcap")), std::tuple(7, 3));
}

}  // namespace
}  // namespace flockwire::capture
