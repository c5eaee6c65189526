// The lossy forms. Precision, order of operations and truncation are those of RakNet, on purpose.

#include <flockwire/raknet/bitstream.hpp>

#include <algorithm>
#include <cmath>

namespace flockwire::raknet {
namespace {

constexpr float shortest_vector = 0.00001F;

/// Truncates and saturates. RakNet lets a compressed double of 1.0 overflow to zero, which reads back as -1.0.
template <class Code>
void write_code(BitStreamWriter& out, double scaled) {
  if (std::isnan(scaled)) return out.fail();
  out(static_cast<Code>(std::clamp<double>(scaled, 0, std::numeric_limits<Code>::max())));
}

template <class Code>
Code read_code(BitStreamReader& in) {
  Code code = 0;
  in(code);
  return code;
}

}  // namespace

void BitStreamWriter::compressed(float value) {
  write_code<std::uint16_t>(*this, (value + 1.0F) * 32767.5F);
}

void BitStreamReader::compressed(float& value) {
  value = static_cast<float>(read_code<std::uint16_t>(*this)) / 32767.5F - 1.0F;
}

void BitStreamWriter::compressed(double value) {
  write_code<std::uint32_t>(*this, (value + 1.0) * 0x1p31);
}

void BitStreamReader::compressed(double& value) {
  value = read_code<std::uint32_t>(*this) / 0x1p31 - 1.0;
}

void BitStreamWriter::float16(float value, float min, float max) {
  if (!(min < max)) return fail();
  write_code<std::uint16_t>(*this, 65535.0F * (value - min) / (max - min));
}

void BitStreamReader::float16(float& value, float min, float max) {
  if (!(min < max)) return fail();
  value = std::clamp(min + static_cast<float>(read_code<std::uint16_t>(*this)) / 65535.0F * (max - min), min, max);
}

template <Real T>
void BitStreamWriter::norm_vector(T x, T y, T z) {
  for (const T axis : {x, y, z}) float16(static_cast<float>(axis), -1, 1);
}

template <Real T>
void BitStreamReader::norm_vector(T& x, T& y, T& z) {
  for (T* axis : {&x, &y, &z}) {
    float value = 0;
    float16(value, -1, 1);
    *axis = value;
  }
}

template <Real T>
void BitStreamWriter::vector(T x, T y, T z) {
  const T length = std::sqrt(x * x + y * y + z * z);
  if (!(length <= std::numeric_limits<float>::max())) return fail();
  plain(static_cast<float>(length));
  // The reader sees only the rounded length, so that must decide whether a direction follows.
  if (static_cast<float>(length) <= shortest_vector) return;
  for (const T axis : {x, y, z}) compressed(static_cast<float>(axis / length));
}

template <Real T>
void BitStreamReader::vector(T& x, T& y, T& z) {
  const auto length = read_code<float>(*this);
  if (!std::isfinite(length)) fail();
  x = y = z = 0;
  if (!ok() || length <= shortest_vector) return;
  for (T* axis : {&x, &y, &z}) {
    float share = 0;
    compressed(share);
    *axis = T{share} * T{length};
  }
}

template <Real T>
void BitStreamWriter::norm_quat(T w, T x, T y, T z) {
  (*this)(w < 0, x < 0, y < 0, z < 0);
  for (const double axis : {x, y, z}) write_code<std::uint16_t>(*this, std::abs(axis) * 65535.0);
}

template <Real T>
void BitStreamReader::norm_quat(T& w, T& x, T& y, T& z) {
  std::array<bool, 4> negative{};
  plain(negative);
  const auto read_axis = [this](bool negate) {
    const auto size = static_cast<T>(read_code<std::uint16_t>(*this) / 65535.0);
    return negate ? -size : size;
  };
  x = read_axis(negative[1]);
  y = read_axis(negative[2]);
  z = read_axis(negative[3]);
  const auto rest = static_cast<float>(1 - x * x - y * y - z * z);
  w = std::sqrt(std::max(rest, 0.0F));
  if (negative[0]) w = -w;
}

template <Real T>
void BitStreamWriter::orth_matrix(const std::array<T, 9>& matrix) {
  const auto& m = matrix;
  const auto half_root = [](T sum) { return double{std::sqrt(std::max(static_cast<float>(sum), 0.0F))} / 2; };
  norm_quat(half_root(1 + m[0] + m[4] + m[8]), std::copysign(half_root(1 + m[0] - m[4] - m[8]), m[7] - m[5]),
            std::copysign(half_root(1 - m[0] + m[4] - m[8]), m[2] - m[6]),
            std::copysign(half_root(1 - m[0] - m[4] + m[8]), m[3] - m[1]));
}

template <Real T>
void BitStreamReader::orth_matrix(std::array<T, 9>& matrix) {
  std::array<float, 4> q{};
  norm_quat(q[0], q[1], q[2], q[3]);
  const auto [w, x, y, z] = std::array<double, 4>{q[0], q[1], q[2], q[3]};
  // clang-format off
  const std::array rotation{
      x * x - y * y - z * z + w * w, 2 * (x * y - z * w),            2 * (x * z + y * w),
      2 * (x * y + z * w),           -x * x + y * y - z * z + w * w, 2 * (y * z - x * w),
      2 * (x * z - y * w),           2 * (y * z + x * w),            -x * x - y * y + z * z + w * w};
  // clang-format on
  std::transform(rotation.begin(), rotation.end(), matrix.begin(), [](double value) { return static_cast<T>(value); });
}

template void BitStreamWriter::norm_vector(float, float, float);
template void BitStreamWriter::norm_vector(double, double, double);
template void BitStreamReader::norm_vector(float&, float&, float&);
template void BitStreamReader::norm_vector(double&, double&, double&);
template void BitStreamWriter::vector(float, float, float);
template void BitStreamWriter::vector(double, double, double);
template void BitStreamReader::vector(float&, float&, float&);
template void BitStreamReader::vector(double&, double&, double&);
template void BitStreamWriter::norm_quat(float, float, float, float);
template void BitStreamWriter::norm_quat(double, double, double, double);
template void BitStreamReader::norm_quat(float&, float&, float&, float&);
template void BitStreamReader::norm_quat(double&, double&, double&, double&);
template void BitStreamWriter::orth_matrix(const std::array<float, 9>&);
template void BitStreamWriter::orth_matrix(const std::array<double, 9>&);
template void BitStreamReader::orth_matrix(std::array<float, 9>&);
template void BitStreamReader::orth_matrix(std::array<double, 9>&);

}  // namespace flockwire::raknet
