// How far each aircraft may be from where it is drawn, and what the pilot can do about it.
#pragma once

#include "tools/proxy/proxy.hpp"

#include <string>

namespace flockwire::proxy {

struct Accuracy {
  /// Beyond this, a pilot in formation is told.
  static constexpr double warning_m = 3;

  /// One standard deviation. For an aircraft in the past, it is how far behind it is drawn.
  double off_m = 0;
  /// A sentence on the largest cause, or nothing if the aircraft is as near as it need be.
  std::string advice;
};

Accuracy accuracy_of(const Proxy& proxy, const std::string& callsign, const presenter::RemotePilot& pilot);

}  // namespace flockwire::proxy
