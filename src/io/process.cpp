#include "io/process.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <limits>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <sys/file.h>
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

std::ptrdiff_t write_some(std::FILE* file, ByteView bytes) {
  return _write(_fileno(file), bytes.data(), static_cast<unsigned>(bytes.size()));
}

/// Windows does not remove a file that is open, so a draft needs no lock.
struct OpenFolder {
  explicit OpenFolder(const std::filesystem::path& /*folder*/) {}
  void lock_to_write() const {}
  bool try_lock_to_clear() const { return true; }
  void sync() const {}
};

#else

std::FILE* create_private(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

bool sync_to_disk(std::FILE* file) {
  return fsync(fileno(file)) == 0;
}

std::ptrdiff_t write_some(std::FILE* file, ByteView bytes) {
  return write(fileno(file), bytes.data(), bytes.size());
}

/// Its locks keep one process from clearing a draft that another is still writing. They end with the object.
class OpenFolder {
 public:
  explicit OpenFolder(const std::filesystem::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {}
  ~OpenFolder() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  OpenFolder(const OpenFolder&) = delete;
  OpenFolder& operator=(const OpenFolder&) = delete;

  /// This does not wait, as anyone who can read the folder could hold the other lock for ever.
  void lock_to_write() const { flock(descriptor_, LOCK_SH | LOCK_NB); }
  /// On a file system without locks it succeeds.
  bool try_lock_to_clear() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }
  void sync() const { fsync(descriptor_); }

 private:
  int descriptor_;
};

#endif

Result<> write_new_file(const std::filesystem::path& path, std::string_view content) {
  std::FILE* file = create_private(path);
  if (file == nullptr) return Error{last_system_error()};
  const bool written = write_unbuffered(file, bytes_of(content)) && sync_to_disk(file);
  Result<> result = written ? Result<>{} : Error{last_system_error()};
  std::fclose(file);
  return result;
}

/// A draft of NAME is called NAME.XXXXXXXX.new, with eight hex digits.
bool is_draft(const std::filesystem::path& file, std::string_view name) {
  const std::string digits = file.stem().extension().string();
  return file.extension() == ".new" && digits.size() == 9 && from_hex(digits.substr(1)).ok() &&
         (name.empty() || file.stem().stem() == name);
}

}  // namespace

void remove_drafts(const std::filesystem::path& folder, std::string_view name) {
  const OpenFolder opened(folder);
  if (!opened.try_lock_to_clear()) return;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; is_draft(entry->path(), name)) std::filesystem::remove(entry->path(), ignored);
  }
}

bool write_unbuffered(std::FILE* stream, ByteView bytes) {
  while (!bytes.empty()) {
    const std::ptrdiff_t written = write_some(stream, bytes);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
  return true;
}

Result<> replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const std::filesystem::path draft = fmt::format("{}.{:08x}.new", path.string(), std::random_device{}());
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  remove_drafts(folder, path.filename().string());
  const OpenFolder opened(folder);
  opened.lock_to_write();
  const Result<> written = error ? Error{error.message()} : write_new_file(draft, content);
  if (written) std::filesystem::rename(draft, path, error);
  if (written && !error) {
    opened.sync();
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

Duration thread_cpu_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds{used.tv_sec} + std::chrono::nanoseconds{used.tv_nsec};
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
