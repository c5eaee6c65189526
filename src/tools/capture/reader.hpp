#pragma once

#include "tools/capture/datagram.hpp"

#include <flockwire/core/result.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace flockwire::capture {

/// Streams the UDP datagrams of a pcap or pcapng file, gzipped or not, in constant memory.
class Reader {
 public:
  /// `-` is standard input.
  static Result<Reader> open(const std::string& path);
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  /// Nothing at the end, or where the file is cut or damaged. The bytes live until the next call.
  std::optional<Datagram> next();

  /// What could not be read so far, in sentences for the user.
  std::vector<std::string> warnings() const;
  /// The share of the file read so far; unknown for a pipe.
  std::optional<double> progress() const;

 private:
  struct State;
  explicit Reader(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::capture
