#pragma once

#include <flockwire/core/time.hpp>

#include <algorithm>

namespace flockwire {

/// Allows `per_second` on average and `burst` at once. It starts full.
class TokenBucket {
 public:
  TokenBucket(double per_second, double burst) : per_second_(per_second), burst_(burst), tokens_(burst) {}

  bool take(Time now, double amount = 1) {
    if (now > filled_) tokens_ = std::min(burst_, tokens_ + per_second_ * to_seconds(now - filled_));
    if (now > filled_ || filled_ == never) filled_ = now;
    if (tokens_ < amount) return false;
    tokens_ -= amount;
    return true;
  }

 private:
  double per_second_;
  double burst_;
  double tokens_;
  Time filled_ = never;
};

}  // namespace flockwire
