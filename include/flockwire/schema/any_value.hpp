#pragma once

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>
#include <flockwire/schema/values.hpp>

#include <variant>

namespace flockwire::schema {

/// A value whose type is known only at run time. Integers are widened, by their sign; Ranged is signed, and IPPORT is
/// not. Quantised values are double and Vector3d. Fixed and Variable data is borrowed.
using AnyValue = std::variant<bool, std::int64_t, std::uint64_t, float, double, Vector3, Vector4, Vector3d, Quaternion,
                              Uuid, IpAddress, Time, ByteView>;

}  // namespace flockwire::schema
