// The input chooses each kind of read and supplies its bits. What a lossless form has read must survive a rewrite.

#include <flockwire/raknet/bitstream.hpp>
#include <flockwire/raknet/templated.hpp>

#include <game.hpp>

#include <cstdlib>

namespace {

using namespace flockwire;
using namespace flockwire::raknet;

template <class T>
void read_and_rewrite(BitStreamReader& in, const auto& describe) {
  T value{};
  describe(in, value);
  if (!in.ok()) return;
  static Bytes buffer(1 << 20);
  BitStreamWriter out(buffer);
  describe(out, value);
  BitStreamReader again(out.written());
  T copy{};
  describe(again, copy);
  if (!again.ok() || again.remaining_bits() != 0 || copy != value) std::abort();
}

template <class Generated>
void read_generated(BitStreamReader& in) {
  Templated<user_id(0), Generated> message;
  in(message);
}

void read_lossy(BitStreamReader& in) {
  std::array<float, 9> f{};
  std::array<double, 4> d{};
  in.compressed(f[0]);
  in.compressed(d[0]);
  in.float16(f[0], -5, 9);
  in.norm_vector(d[0], d[1], d[2]);
  in.vector(f[0], f[1], f[2]);
  in.norm_quat(d[0], d[1], d[2], d[3]);
  in.orth_matrix(f);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  BitStreamReader in(ByteView(data, size), Time{std::chrono::years{55}});
  const auto plain = [](auto& stream, auto& value) { stream(value); };
  const auto compressed = [](auto& stream, auto& value) { stream.compressed(value); };
  while (in.ok()) {
    int kind = 0;
    Time time;
    in.range(kind, 0, 15);
    switch (kind) {
      case 0:
        read_and_rewrite<std::string>(in, plain);
        break;
      case 1:
        read_and_rewrite<std::u16string>(in, plain);
        break;
      case 2:
        read_and_rewrite<Endpoint>(in, plain);
        break;
      case 3:
        read_and_rewrite<std::string>(in, compressed);
        break;
      case 4:
        read_and_rewrite<std::int64_t>(in, compressed);
        break;
      case 5:
        read_and_rewrite<Bytes>(in, [](auto& s, auto& v) { s.sized_bytes(v); });
        break;
      case 6:
        read_and_rewrite<std::uint32_t>(in, [](auto& s, auto& v) { s.u24(v); });
        break;
      case 7:
        read_and_rewrite<int>(in, [](auto& s, auto& v) { s.range(v, -70000, 9, Outside::allowed); });
        break;
      case 8:
        read_and_rewrite<std::int16_t>(in, [](auto& s, auto& v) { s.compressed_delta(v, std::int16_t{7}); });
        break;
      case 9:
        read_and_rewrite<std::vector<std::string>>(in, [](auto& s, auto& v) { s.list(v, 300); });
        break;
      case 10:
        read_and_rewrite<std::array<std::uint8_t, 12>>(in, [](auto& s, auto& v) { s.bits(v, 91); });
        break;
      case 11:
        in.pad_to_bytes(40);
        break;
      case 12:
        in(time);
        break;
      case 13:
        read_generated<game::Everything>(in);
        break;
      case 14:
        read_generated<game::Player>(in);
        read_generated<game::Inventory>(in);
        break;
      default:
        read_lossy(in);
    }
  }
  return 0;
}
