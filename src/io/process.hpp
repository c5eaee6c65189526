#pragma once

// What a server needs of the operating system, apart from sockets.

#include <flockwire/core/result.hpp>

#include <filesystem>
#include <functional>
#include <string_view>

namespace flockwire::io {

/// Gives a file new content, which only its owner may read. After a crash or power cut it holds either the old or the
/// new. Missing folders are made.
Result<> replace_file(const std::filesystem::path& path, std::string_view content);

/// Lets every other thread go before the calling one and those that it starts, where the system allows that.
void lower_thread_priority();

/// How many files and sockets the process may have open at once.
std::size_t open_file_limit();

/// Goes on in a detached child process; call it before starting any thread. The parent exits with status 0 when the
/// child calls the function returned, which also closes its standard streams, or with 1 if the child ends first.
Result<std::function<void()>> become_daemon();

}  // namespace flockwire::io
