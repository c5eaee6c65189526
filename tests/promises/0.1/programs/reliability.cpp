// This target has no public header. It can be linked, and brings `core` with it.

#include "check.h"

#include <flockwire/core/address.hpp>

int main() {
  CHECK(flockwire::Address::loopback().is_loopback());
}
