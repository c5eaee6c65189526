#include "io/process.hpp"

#include "base/core/files.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <limits>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace flockwire::io {
namespace {

#ifdef _WIN32

std::FILE* create_private(const std::filesystem::path& path) {
  return _wfopen(path.c_str(), L"wb");
}

bool sync_to_disk(std::FILE* file) {
  return _commit(_fileno(file)) == 0;
}

void sync_folder(const std::filesystem::path& /*folder*/) {}

#else

std::FILE* create_private(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

bool sync_to_disk(std::FILE* file) {
  return fsync(fileno(file)) == 0;
}

void sync_folder(const std::filesystem::path& folder) {
  if (const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

#endif

Result<> write_new_file(const std::filesystem::path& path, std::string_view content) {
  std::FILE* file = create_private(path);
  if (file == nullptr) return Error{last_system_error()};
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
                       std::fflush(file) == 0 && sync_to_disk(file);
  Result<> result = written ? Result<>{} : Error{last_system_error()};
  std::fclose(file);
  return result;
}

}  // namespace

Result<> replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const std::filesystem::path draft = fmt::format("{}.{:08x}.new", path.string(), std::random_device{}());
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  const Result<> written = error ? Error{error.message()} : write_new_file(draft, content);
  if (written) std::filesystem::rename(draft, path, error);
  if (written && !error) {
    sync_folder(folder);
    return {};
  }
  const std::string cause = written ? error.message() : written.error().message;
  std::filesystem::remove(draft, error);
  return Error{fmt::format("cannot write {}: {}", path.string(), cause)};
}

void lower_thread_priority() {
#ifdef __linux__
  // Elsewhere this call would lower the whole process.
  setpriority(PRIO_PROCESS, 0, PRIO_MAX - 1);
#endif
}

std::size_t open_file_limit() {
#ifndef _WIN32
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) return files.rlim_cur;
#endif
  return std::numeric_limits<std::size_t>::max();
}

Result<std::function<void()>> become_daemon() {
#ifdef _WIN32
  return Error{"this system has no daemons; run the server as a service instead"};
#else
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) return Error{"cannot start a daemon: " + last_system_error()};
  if (child > 0) {
    close(ends[1]);
    char ready = 0;
    _exit(read(ends[0], &ready, 1) == 1 ? 0 : 1);
  }
  close(ends[0]);
  setsid();
  return std::function<void()>([to_parent = ends[1]] {
    const int nowhere = open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    if (nowhere > STDERR_FILENO) close(nowhere);
    [[maybe_unused]] const auto told = write(to_parent, "", 1);
    close(to_parent);
  });
#endif
}

}  // namespace flockwire::io
