#include <flockwire/raknet/bitstream.hpp>

#include "base/core/text.hpp"
#include "support/files.hpp"

#include <nlohmann/json.hpp>

namespace flockwire::raknet {
namespace {

using Op = nlohmann::json;

Bytes hex_of(const Op& value) {
  return *from_hex(value.get<std::string>());
}

template <class T>
T value_of(const Op& value) {
  if (!value.is_string()) return value.get<T>();
  const auto text = value.get<std::string>();
  if constexpr (std::is_floating_point_v<T>) return static_cast<T>(std::stod(text));
  return text[0] == '-' ? static_cast<T>(std::stoll(text)) : static_cast<T>(std::stoull(text));
}

/// Runs one line of the vectors: what RakNet wrote is both the writer's target and the reader's input.
class VectorLine {
 public:
  explicit VectorLine(const Op& line) : theirs_(hex_of(line["hex"])), in_({theirs_, line["bits"]}) {
    for (const Op& op : line["ops"]) {
      SCOPED_TRACE(op.dump());
      run(op);
      EXPECT_EQ(out_.size_bits(), op["end"]);
      EXPECT_EQ(in_.offset_bits(), op["end"]);
    }
    EXPECT_TRUE(in_.ok());
    Bytes expected = theirs_;
    for (const std::size_t bit : overflowed_bits_) expected[bit / 8] |= static_cast<std::uint8_t>(0x80 >> bit % 8);
    EXPECT_EQ(to_hex(out_.written().bytes), to_hex(expected));
  }

 private:
  /// One description writes `value` and reads it back, as in an application.
  template <class T>
  void both(const T& value, const T& expected, const auto& describe) {
    describe(out_, value);
    T read{};
    if constexpr (std::is_same_v<T, Bytes>) read.resize(expected.size());
    describe(in_, read);
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(expected) && std::isnan(read)) return;
    }
    EXPECT_TRUE(read == expected) << testing::PrintToString(read);
  }
  template <class T>
  void plain(const T& value) {
    both(value, value, [](auto& stream, auto& v) { stream(v); });
  }

  template <class T>
  void scalar(const Op& op) {
    const auto value = value_of<T>(op["value"]);
    const T read = op.contains("read") && !op["read"].is_null() ? value_of<T>(op["read"]) : value;
    const T last = op.contains("last") ? value_of<T>(op["last"]) : T{};
    const std::string kind = op["op"];
    if (kind == "write") return plain(value);
    if (kind == "delta") return both(value, read, [&](auto& stream, auto& v) { stream.delta(v, last); });
    if (kind == "compressed") return both(value, read, [](auto& stream, auto& v) { stream.compressed(v); });
    if (kind == "compressed_delta") {
      return both(value, read, [&](auto& stream, auto& v) { stream.compressed_delta(v, last); });
    }
    if constexpr (Integer<T>) {
      const auto outside = Outside{op["allow_outside"].get<bool>()};
      both(value, read, [&](auto& s, auto& v) { s.range(v, value_of<T>(op["min"]), value_of<T>(op["max"]), outside); });
    } else if constexpr (std::is_same_v<T, float>) {
      both(value, read, [&](auto& stream, auto& v) { stream.float16(v, op["min"], op["max"]); });
    } else {
      ADD_FAILURE() << "unknown op";
    }
  }

  template <class T>
  void real(const Op& op) {
    if (!op["value"].is_array()) return scalar<T>(op);
    using Three = std::array<T, 3>;
    const auto run_as = [&]<class Array>(Array /*type*/, const auto& describe) {
      both(op["value"].get<Array>(), op["read"].get<Array>(), describe);
    };
    const std::string kind = op["op"];
    if (kind == "norm_vector") run_as(Three{}, [](auto& s, auto& v) { s.norm_vector(v[0], v[1], v[2]); });
    if (kind == "vector") run_as(Three{}, [](auto& s, auto& v) { s.vector(v[0], v[1], v[2]); });
    if (kind == "norm_quat") run_as(std::array<T, 4>{}, [](auto& s, auto& v) { s.norm_quat(v[0], v[1], v[2], v[3]); });
    if (kind == "orth_matrix") run_as(std::array<T, 9>{}, [](auto& s, auto& v) { s.orth_matrix(v); });
  }

  void bytes(const Op& op) {
    const Bytes value = hex_of(op["value"]);
    const std::string kind = op["op"];
    if (kind == "bytes") both(value, value, [](auto& stream, auto& v) { stream.bytes(v); });
    if (kind == "aligned_bytes") both(value, value, [](auto& stream, auto& v) { stream.aligned_bytes(v); });
    if (kind == "aligned_bytes_safe") both(value, value, [](auto& stream, auto& v) { stream.sized_bytes(v); });
    if (kind != "bits") return;
    const std::size_t count = op["count"];
    const OddBits odd = op["right_aligned"] ? OddBits::low : OddBits::high;
    Bytes read = value;
    if (count % 8 != 0) {
      read.back() &= static_cast<std::uint8_t>(odd == OddBits::low ? (1 << count % 8) - 1 : 0xff00 >> count % 8);
    }
    both(value, read, [&](auto& stream, auto& v) { stream.bits(v, count, odd); });
  }

  void other(const Op& op) {
    const std::string type = op["type"];
    const Op& value = op["value"];
    if (type == "string") {
      const std::string text(text_of(hex_of(value)));
      op["op"] == "write" ? plain(text) : both(text, text, [](auto& stream, auto& v) { stream.compressed(v); });
    } else if (type == "wstring") {
      const std::vector<std::uint16_t> units = value;
      plain(std::u16string(units.begin(), units.end()));
    } else if (type.starts_with("address")) {
      plain(Endpoint{*Address::parse(value.get<std::string>()), op["port"]});
    } else if (type == "u24") {
      both<std::uint32_t>(value, value, [](auto& stream, auto& v) { stream.u24(v); });
    } else if (type == "bytes") {
      bytes(op);
    } else {
      both(0, 0, [&](auto& stream, auto&) { op["op"] == "align" ? stream.align() : stream.pad_to_bytes(value); });
    }
  }

  void run(const Op& op) {
    static const std::map<std::string, void (VectorLine::*)(const Op&)> by_type{
        {"bool", &VectorLine::scalar<bool>},        {"u8", &VectorLine::scalar<std::uint8_t>},
        {"i8", &VectorLine::scalar<std::int8_t>},   {"u16", &VectorLine::scalar<std::uint16_t>},
        {"i16", &VectorLine::scalar<std::int16_t>}, {"u32", &VectorLine::scalar<std::uint32_t>},
        {"i32", &VectorLine::scalar<std::int32_t>}, {"u64", &VectorLine::scalar<std::uint64_t>},
        {"i64", &VectorLine::scalar<std::int64_t>}, {"guid", &VectorLine::scalar<std::uint64_t>},
        {"f32", &VectorLine::real<float>},          {"f64", &VectorLine::real<double>}};
    // The one difference that we intend: where RakNet turns a compressed 1.0 into -1.0, we write the highest code.
    if (op["op"] == "compressed" && op["type"] == "f64" && op["value"] >= 1) {
      for (std::size_t i = 0; i < 32; ++i) overflowed_bits_.push_back(out_.size_bits() + i);
    }
    const auto found = by_type.find(op["type"]);
    (this->*(found == by_type.end() ? &VectorLine::other : found->second))(op);
  }

  Bytes theirs_;
  Bytes buffer_ = Bytes(theirs_.size());
  BitStreamWriter out_{buffer_};
  BitStreamReader in_;
  std::vector<std::size_t> overflowed_bits_;
};

int check_vectors(const std::string& path) {
  std::istringstream file(test::read_file(path));
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) VectorLine{Op::parse(line)};
  return count;
}

TEST(BitStream, MatchesASampleOfEveryKindFromTheRealLibrary) {
  EXPECT_GT(check_vectors(test::data_path("raknet/bitstream.jsonl")), 100);
}

TEST(BitStream, MatchesAllVectorsFromTheRealLibrary) {
  SKIP_WITHOUT_SHARED();
  EXPECT_EQ(check_vectors(test::shared_path("raknet/bitstream.jsonl")), 1640);
}

bool can_write(const auto& write) {
  Bytes buffer(1 << 17);
  BitStreamWriter out(buffer);
  write(out);
  return out.ok();
}

TEST(BitStream, RefusesValuesThatTheirFormCannotHold) {
  EXPECT_TRUE(can_write([](auto& out) { out.range(10, 0, 10); }));
  EXPECT_FALSE(can_write([](auto& out) { out.range(11, 0, 10); }));
  EXPECT_FALSE(can_write([](auto& out) { out.u24(1 << 24); }));
  EXPECT_FALSE(can_write([](auto& out) { out.compressed(std::nanf("")); }));
  EXPECT_FALSE(can_write([](auto& out) { out.vector(1e300, 0.0, 0.0); }));
  EXPECT_FALSE(can_write([](auto& out) { out(std::string(65536, 'x')); }));
  EXPECT_FALSE(can_write([](auto& out) { out.list(std::vector<int>(3), 2); }));
  EXPECT_FALSE(can_write([](auto& out) { out(Time{}); }));
}

template <class T>
bool can_read(std::string_view hex, const auto& read) {
  const Bytes bytes = *from_hex(hex);
  BitStreamReader in(bytes);
  T value{};
  read(in, value);
  return in.ok();
}

TEST(BitStream, RefusesLengthsAndValuesThatAreNotBackedByData) {
  const auto plain = [](auto& in, auto& value) { in(value); };
  EXPECT_TRUE(can_read<std::string>("0001 41", plain));
  EXPECT_FALSE(can_read<std::string>("0002 41", plain));
  EXPECT_FALSE(can_read<std::u16string>("ffff 0041", plain));
  EXPECT_FALSE(can_read<Endpoint>("05 80fffffe ea60", plain));
  EXPECT_FALSE(can_read<std::string>("7fffffff80 00", [](auto& in, auto& text) { in.compressed(text); }));
  EXPECT_FALSE(can_read<Bytes>("7fffffff80 00", [](auto& in, auto& bytes) { in.sized_bytes(bytes); }));
  EXPECT_FALSE(can_read<int>("b0", [](auto& in, int& value) { in.range(value, 0, 10); }));
  EXPECT_FALSE(can_read<std::vector<bool>>("0003 ff", [](auto& in, auto& items) { in.list(items, 2); }));
  EXPECT_FALSE(can_read<float>("0000 0000 00", [](auto& in, float& v) { in.norm_vector(v, v, v); }));
}

TEST(BitStream, ACompressedDoubleOfOneKeepsItsSign) {
  Bytes buffer(4);
  BitStreamWriter out(buffer);
  out.compressed(1.0);
  double read = 0;
  BitStreamReader(out.written()).compressed(read);
  EXPECT_NEAR(read, 1.0, 1e-9);
}

}  // namespace
}  // namespace flockwire::raknet
