#pragma once

// The C++ types of the template language's values.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace flockwire::schema {

struct Vector3 {
  float x = 0, y = 0, z = 0;
  bool operator==(const Vector3&) const = default;
};

struct Vector4 {
  float x = 0, y = 0, z = 0, w = 0;
  bool operator==(const Vector4&) const = default;
};

struct Vector3d {
  double x = 0, y = 0, z = 0;
  bool operator==(const Vector3d&) const = default;
};

/// A rotation, as the three components that are sent of a unit quaternion whose w is not negative.
struct Quaternion {
  float x = 0, y = 0, z = 0;

  /// Normalises and picks the sign. What is zero or not finite becomes the identity.
  static Quaternion from_xyzw(double x, double y, double z, double w);
  double w() const;
  bool operator==(const Quaternion&) const = default;
};

struct Uuid {
  std::array<std::uint8_t, 16> bytes{};

  /// The form with four hyphens, in either letter case.
  static std::optional<Uuid> parse(std::string_view text);
  bool operator==(const Uuid&) const = default;
};

struct IpAddress {
  std::array<std::uint8_t, 4> bytes{};
  bool operator==(const IpAddress&) const = default;
};

std::string to_string(const Uuid& uuid);
std::string to_string(const IpAddress& address);

/// Second Life ends text with a NUL, which the field's length counts. These add and remove it.
std::string with_nul(std::string_view text);
std::string_view without_nul(std::string_view field);

}  // namespace flockwire::schema
