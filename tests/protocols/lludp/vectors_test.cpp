#include "base/core/text.hpp"
#include "protocols/lludp/linden_codec.hpp"
#include "support/files.hpp"
#include "support/schema_values.hpp"

#include <flockwire/lludp/packet.hpp>
#include <flockwire/schema/diff.hpp>
#include <lludp_builtin.hpp>

#include <set>

namespace flockwire::lludp {
namespace {

TEST(BuiltinTemplate, IsAnExactPartOfLindens) {
  SKIP_WITHOUT_SHARED();
  const auto linden = schema::Template::load(test::shared_path("lludp/templates/viewer-2025.msg"));
  const schema::Comparison comparison = diff(builtin_template(), *linden);
  EXPECT_EQ(comparison.verdict, schema::Verdict::older);
  for (const auto& difference : comparison.differences) EXPECT_EQ(difference.change, "message missing");
}

// The schema command's tests compare the run-time path with the values in the vectors.
/// Decodes the packet's body into `M`, compares its values with the run-time reader's, and encodes it again.
template <class M>
Bytes through_generated_code(const Packet& packet) {
  M message;
  schema::Reader reader;
  EXPECT_TRUE(schema::decode(packet.body, message));
  const schema::Extent extent = *reader.read(M::description, packet.body);
  test::ValueCollector generated;
  M::visit(generated, message);
  const std::vector<schema::AnyValue> read = test::all_values(M::description, reader);
  Bytes body(max_packet_bytes);
  body.resize(*schema::encode(message, body));
  // A struct has defaults for the blocks that were left out, and writes them too.
  if (extent.missing_blocks > 0) {
    generated.values.resize(read.size());
    body.resize(packet.body.size());
  }
  EXPECT_TRUE(test::same_values(generated.values, read));
  return body;
}

TEST(Vectors, TheShippedTemplatesGeneratedCodeWritesTheSameBytes) {
  const std::string lines = test::read_file(test::data_path("lludp/vectors.jsonl"));
  PacketReader packets;
  Bytes written(max_packet_bytes);
  std::set<std::uint32_t> wire_ids;
  for (const std::string_view line : split(trim(lines), '\n')) {
    SCOPED_TRACE(line.substr(0, 200));
    const Bytes datagram = *from_hex(split(line, '"').at(3));
    Packet packet = *packets.read(datagram);
    Bytes body;
    ASSERT_TRUE(builtin::Messages::select(
        packet.wire_id, [&]<class M>(std::type_identity<M>) { body = through_generated_code<M>(packet); }));
    packet.body = body;
    EXPECT_EQ(to_hex(ByteView(written).first(*write_packet(packet, written))), to_hex(datagram));
    wire_ids.insert(packet.wire_id);
  }
  EXPECT_EQ(wire_ids.size(), builtin::Messages::count);
}

TEST(Vectors, GeneratedCodeAgreesWithTheReaderAndWritesTheSameBytes) {
#ifndef FLOCKWIRE_HAS_LINDEN_CODEC
  GTEST_SKIP() << "../shared was absent when this was built";
#else
  SKIP_WITHOUT_SHARED();
  const auto linden = schema::Template::load(test::shared_path("lludp/templates/viewer-2025.msg"));
  const std::string lines = test::read_file(test::shared_path("lludp/vectors.jsonl")) +
                            test::read_file(test::shared_path("lludp/captured.jsonl"));
  PacketReader packets;
  schema::Reader reader;
  Bytes body(max_packet_bytes);
  Bytes written(max_packet_bytes);
  std::set<std::string_view> names;
  std::size_t count = 0;
  for (const std::string_view line : split(trim(lines), '\n')) {
    const Bytes datagram = *from_hex(split(line, '"').at(3));
    SCOPED_TRACE(line.substr(0, 200));
    Packet packet = *packets.read(datagram);
    const schema::Message& message = *linden->find_wire_id(packet.wire_id);
    const test::GeneratedCodec& codec = *test::linden_codec(packet.wire_id);
    ASSERT_EQ(codec.description->name, message.name);
    ASSERT_EQ(codec.description->encoding, message.encoding);
    const schema::Extent extent = *reader.read(message, packet.body);
    ASSERT_EQ(codec.decode(packet.body)->missing_blocks, extent.missing_blocks);

    // A struct has defaults for the blocks that were left out, and writes them too.
    std::vector<schema::AnyValue> generated = values_in(codec);
    const std::vector<schema::AnyValue> read = test::all_values(message, reader);
    const std::size_t size = *codec.encode(body);
    if (extent.missing_blocks > 0) generated.resize(read.size());
    ASSERT_TRUE(test::same_values(generated, read));
    packet.body = ByteView(body).first(extent.missing_blocks > 0 ? packet.body.size() : size);
    ASSERT_EQ(to_hex(ByteView(written).first(*write_packet(packet, written))), to_hex(datagram));
    names.insert(message.name);
    ++count;
  }
  EXPECT_EQ(count, 1275U + 42U);
  EXPECT_EQ(names.size(), 483U);
#endif
}

}  // namespace
}  // namespace flockwire::lludp
