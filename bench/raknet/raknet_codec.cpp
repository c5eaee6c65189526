// Writes and reads the mine message: 249 bits, of which the first puts all the rest off the byte boundary.

#include <flockwire/raknet/bitstream.hpp>

#include "base/core/random.hpp"

#include <benchmark/benchmark.h>

#ifdef WITH_STOCK_RAKNET
#include <BitStream.h>
#endif
#ifdef WITH_SERIALIZE
#include <serialize.h>
#endif

namespace {

using namespace flockwire;

struct Mine {
  bool timestamped = false;
  std::uint8_t id = 0;
  std::uint64_t time = 0;
  float x = 0, y = 0, z = 0;
  std::uint64_t object = 0;
  std::uint16_t player = 0;

  static void describe(auto& stream, auto& m) {
    stream(m.timestamped, m.id, m.time, m.x, m.y, m.z, m.object, m.player);
  }
  bool operator==(const Mine&) const = default;
};

using Buffer = std::array<std::uint8_t, 64>;

/// Makes the compiler store the bytes, and forget their address, length and content.
void hand_over(const std::uint8_t*& bytes, std::size_t& size) {
  benchmark::DoNotOptimize(bytes);
  benchmark::DoNotOptimize(size);
  benchmark::ClobberMemory();
}

bool with_flockwire(const Mine& mine, Buffer& buffer, Mine& copy) {
  raknet::BitStreamWriter out(buffer);
  out(mine);
  const ByteView written = out.written().bytes;
  const std::uint8_t* bytes = written.data();
  std::size_t size = written.size();
  hand_over(bytes, size);
  raknet::BitStreamReader in(ByteView(bytes, size));
  in(copy);
  return out.ok() && in.ok();
}

#ifdef WITH_STOCK_RAKNET
bool with_raknet(const Mine& mine, Buffer& /*buffer*/, Mine& copy) {
  RakNet::BitStream out;
  const auto write = [&](const auto&... fields) { (out.Write(fields), ...); };
  Mine::describe(write, mine);
  const std::uint8_t* bytes = out.GetData();
  std::size_t size = out.GetNumberOfBytesUsed();
  hand_over(bytes, size);
  RakNet::BitStream in(const_cast<std::uint8_t*>(bytes), static_cast<unsigned>(size), false);
  bool ok = false;
  const auto read = [&](auto&... fields) { ok = (in.Read(fields) && ...); };
  Mine::describe(read, copy);
  return ok;
}
#endif

#ifdef WITH_SERIALIZE
template <class Stream>
bool serialize_mine(Stream& stream, Mine& mine) {
  serialize_bool(stream, mine.timestamped);
  serialize_uint8(stream, mine.id);
  serialize_uint64(stream, mine.time);
  serialize_float(stream, mine.x);
  serialize_float(stream, mine.y);
  serialize_float(stream, mine.z);
  serialize_uint64(stream, mine.object);
  serialize_uint16(stream, mine.player);
  return true;
}

bool with_serialize(const Mine& mine, Buffer& buffer, Mine& copy) {
  serialize::WriteStream out(buffer.data(), static_cast<std::int64_t>(buffer.size()));
  const bool written = serialize_mine(out, const_cast<Mine&>(mine));
  out.Flush();
  const std::uint8_t* bytes = buffer.data();
  auto size = static_cast<std::size_t>(out.GetBytesProcessed());
  hand_over(bytes, size);
  serialize::ReadStream in(bytes, static_cast<std::int64_t>(size));
  return serialize_mine(in, copy) && written;
}
#endif

template <auto RoundTrip>
void mine(benchmark::State& state) {
  Random random(1);
  const auto coordinate = [&] { return static_cast<float>(random.uniform(-1000, 1000)); };
  std::vector<Mine> inputs(1024);
  for (Mine& input : inputs) {
    input = {random.chance(0.5), static_cast<std::uint8_t>(random.next()),
             random.next(),      coordinate(),
             coordinate(),       coordinate(),
             random.next(),      static_cast<std::uint16_t>(random.next())};
  }
  std::vector<Mine> outputs(inputs.size());
  alignas(8) Buffer buffer{};
  bool ok = true;
  while (state.KeepRunningBatch(1024)) {
    for (std::size_t i = 0; i < inputs.size(); ++i) ok &= RoundTrip(inputs[i], buffer, outputs[i]);
  }
  if (!ok || outputs != inputs) state.SkipWithError("a message did not survive");
}

BENCHMARK(mine<with_flockwire>);
#ifdef WITH_STOCK_RAKNET
BENCHMARK(mine<with_raknet>);
#endif
#ifdef WITH_SERIALIZE
BENCHMARK(mine<with_serialize>);
#endif

}  // namespace

BENCHMARK_MAIN();
