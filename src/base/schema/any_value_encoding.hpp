#pragma once

// Checks and encodes the values that a Builder is given at run time.

#include <flockwire/core/result.hpp>
#include <flockwire/schema/any_value.hpp>
#include <flockwire/schema/description.hpp>

namespace flockwire::schema {

/// Appends the value's plain encoding, or says why it does not suit the variable.
Result<> append_value(const Variable& variable, const AnyValue& value, Bytes& out);

}  // namespace flockwire::schema
