#pragma once

#include "base/core/text.hpp"

#include <utility>

namespace flockwire::server::cluster {

/// What a `.creds` file of NATS's holds. Its client reads such files too, but not one that was saved on Windows.
struct Credentials {
  /// Each is on the first line with any text after its heading.
  static Result<Credentials> parse(std::string_view text) {
    Credentials found;
    std::string* awaited = nullptr;
    for (const std::string_view line : split(text, '\n')) {
      if (awaited != nullptr && !trim(line).empty()) *std::exchange(awaited, nullptr) = trim(line);
      if (line.find("BEGIN NATS USER JWT") != std::string_view::npos) awaited = &found.jwt;
      if (line.find("BEGIN USER NKEY SEED") != std::string_view::npos) awaited = &found.seed;
    }
    if (found.jwt.empty() || found.seed.empty()) return Error{"it must hold a NATS USER JWT and a USER NKEY SEED"};
    return found;
  }

  std::string jwt;
  std::string seed;
};

}  // namespace flockwire::server::cluster
