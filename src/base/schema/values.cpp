#include <flockwire/schema/values.hpp>

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace flockwire::schema {

Quaternion Quaternion::from_xyzw(double x, double y, double z, double w) {
  const double length = std::sqrt(x * x + y * y + z * z + w * w);
  if (!std::isnormal(length)) return {};
  const double scale = (w < 0 ? -1 : 1) / length;
  return {static_cast<float>(x * scale), static_cast<float>(y * scale), static_cast<float>(z * scale)};
}

double Quaternion::w() const {
  return std::sqrt(std::max(0.0, 1 - double{x} * x - double{y} * y - double{z} * z));
}

std::optional<Uuid> Uuid::parse(std::string_view text) {
  if (text.size() != 36) return std::nullopt;
  std::string digits(text);
  for (const std::size_t hyphen : {23U, 18U, 13U, 8U}) {
    if (digits[hyphen] != '-') return std::nullopt;
    digits.erase(hyphen, 1);
  }
  Uuid uuid;
  const Result<Bytes> parsed = from_hex(digits);
  if (!parsed || parsed->size() != uuid.bytes.size()) return std::nullopt;
  std::copy(parsed->begin(), parsed->end(), uuid.bytes.begin());
  return uuid;
}

std::string to_string(const Uuid& uuid) {
  std::string text = to_hex(uuid.bytes);
  for (const std::size_t hyphen : {8U, 13U, 18U, 23U}) text.insert(hyphen, 1, '-');
  return text;
}

std::string to_string(const IpAddress& address) {
  return fmt::format("{}.{}.{}.{}", address.bytes[0], address.bytes[1], address.bytes[2], address.bytes[3]);
}

std::string with_nul(std::string_view text) {
  return std::string(text) + '\0';
}

std::string_view without_nul(std::string_view field) {
  return field.ends_with('\0') ? field.substr(0, field.size() - 1) : field;
}

}  // namespace flockwire::schema
