// Messages per CPU second, from datagram to values and back, on the vectors that node-metaverse can read too.
// node_metaverse.js measures that library on the same ones.

#include "../support/allocations.hpp"
#include "base/core/files.hpp"
#include "base/core/random.hpp"
#include "base/core/text.hpp"
#include "protocols/lludp/linden_codec.hpp"

#include <flockwire/lludp/host.hpp>
#include <lludp_builtin.hpp>

#include <benchmark/benchmark.h>

namespace {

using namespace flockwire;

/// Times `pass`, which handles `messages`, after one pass in which buffers may grow.
template <class Pass>
void time_passes(benchmark::State& state, std::ptrdiff_t messages, Pass pass) {
  pass();
  const std::size_t before = flockwire::bench::allocations();
  while (state.KeepRunningBatch(messages)) pass();
  const auto during = static_cast<double>(flockwire::bench::allocations() - before);
  state.counters["allocations"] = during;
  state.SetItemsProcessed(state.iterations());
}

struct Mix {
  Mix() {
    const std::string folder = FLOCKWIRE_SOURCE_DIR "/../shared/lludp/";
    messages = *schema::Template::load(folder + "templates/viewer-2025.msg");
    const std::string lines = *read_text_file(folder + "vectors.jsonl", 64 << 20);
    for (const std::string_view line : split(lines, '\n')) {
      if (line.find(R"("cross_check":"agree")") != std::string_view::npos)
        datagrams.push_back(*from_hex(split(line, '"').at(3)));
    }
    // In the file, the vectors of one message stand together, which would flatter the branch predictor.
    Random random(1);
    for (std::size_t i = datagrams.size(); i > 1; --i) std::swap(datagrams[i - 1], datagrams[random.below(i)]);
  }

  schema::Template messages;
  std::vector<Bytes> datagrams;
  lludp::PacketReader packets;
  schema::Reader reader;
};

/// `handle` gets each packet. A failed Result throws, so nothing is timed that did not work.
template <class Handle>
void run_mix(benchmark::State& state, Handle handle) {
  static Mix mix;
  time_passes(state, std::ssize(mix.datagrams), [&handle] {
    for (const Bytes& datagram : mix.datagrams) handle(mix, *mix.packets.read(datagram));
  });
}

void generated_decode(benchmark::State& state) {
  run_mix(state, [](Mix&, const lludp::Packet& packet) {
    benchmark::DoNotOptimize(*test::linden_codec(packet.wire_id)->decode(packet.body));
  });
}

void reader_decode_every_value(benchmark::State& state) {
  run_mix(state, [](Mix& mix, const lludp::Packet& packet) {
    const schema::Message& message = *mix.messages.find_wire_id(packet.wire_id);
    benchmark::DoNotOptimize(*mix.reader.read(message, packet.body));
    for (std::size_t block = 0; block < message.blocks.size(); ++block) {
      for (std::size_t entry = 0; entry < mix.reader.count(block); ++entry) {
        for (std::size_t i = 0; i < message.blocks[block].variables.size(); ++i)
          benchmark::DoNotOptimize(mix.reader.value(block, i, entry));
      }
    }
  });
}

void generated_decode_and_encode(benchmark::State& state) {
  Bytes body(lludp::max_packet_bytes);
  Bytes datagram(lludp::max_packet_bytes);
  run_mix(state, [&](Mix&, lludp::Packet packet) {
    const test::GeneratedCodec& codec = *test::linden_codec(packet.wire_id);
    benchmark::DoNotOptimize(*codec.decode(packet.body));
    packet.body = ByteView(body).first(*codec.encode(body));
    benchmark::DoNotOptimize(*write_packet(packet, datagram));
  });
}

/// One host, and the datagrams that it has sent.
struct End final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView datagram) override {
    sent.resize_for_overwrite(sent.size() + 1);
    sent.end()[-1].reserve(lludp::max_send_bytes);
    sent.end()[-1].assign(datagram.begin(), datagram.end());
  }
  void deliver_to(End& peer, Time now) {
    host->advance(now, *this);
    for (const Bytes& datagram : sent) peer.host->receive({}, datagram, now, peer);
    sent.clear();
  }

  std::unique_ptr<lludp::Host> host = *lludp::Host::create(
      lludp::builtin_template(), {}, {.admit = [](auto&, auto&) { return lludp::Admission::untrusted; }});
  schema::List<Bytes> sent;
};

/// Both ends of a circuit, without sockets: encode, send, receive, dispatch and acknowledge.
void reliable_chat(benchmark::State& state) {
  End client;
  End server;
  std::int64_t unheard = 0;
  server.host->on<lludp::builtin::ChatFromViewer>([&unheard](auto&, auto&) { --unheard; });
  Time now{};
  if (!client.host->connect({}, {1}, now, lludp::Goal::circuit)) std::abort();
  const lludp::builtin::ChatFromViewer chat{{}, {std::string(60, 'c')}};
  time_passes(state, 32000, [&] {
    for (int round = 0; round < 1000; ++round) {
      for (int i = 0; i < 32; ++i, ++unheard)
        benchmark::DoNotOptimize(*client.host->send({}, chat, lludp::Delivery::reliable));
      while (unheard > 0) {
        now += std::chrono::milliseconds{20};
        client.deliver_to(server, now);
        server.deliver_to(client, now);
      }
    }
  });
}

BENCHMARK(generated_decode);
BENCHMARK(reader_decode_every_value);
BENCHMARK(generated_decode_and_encode);
BENCHMARK(reliable_chat);

}  // namespace

BENCHMARK_MAIN();
