#pragma once

#include "io/socket_backend.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace flockwire::io {

/// Gathers a socket's datagrams into batches, and hands those to the system from one thread or several. Only the
/// socket's own thread may call it.
///
/// With several threads, receivers are dealt into lanes. One thread at a time works on a lane, so each receiver's
/// datagrams stay in order. The caller is one of the threads: it sends whenever the others have enough waiting, which
/// also keeps it from running ahead of them.
class SendQueue {
 public:
  static constexpr std::size_t max_payload = 65507;

  /// One thread sends through each backend. The first is the caller's.
  explicit SendQueue(std::vector<std::unique_ptr<SocketBackend>> backends);
  ~SendQueue() { finish(); }
  SendQueue(const SendQueue&) = delete;
  SendQueue& operator=(const SendQueue&) = delete;

  /// Adds the datagram to that receiver's last run, or else says that it does not fit there.
  bool extend_run(const Endpoint& to, ByteView datagram);
  void start_run(const Address& from, const Endpoint& to, ByteView datagram);
  /// No run takes more, because its receiver may have called another of our addresses since.
  void close_runs() { open_lane_ = nullptr; }
  /// What was added is then sent, or about to be by another thread.
  void flush();
  /// Sends all that waits, and ends the other threads.
  void finish();

  SocketBackend& own_backend() { return *backends_.front(); }
  bool offloads_segments() const { return offloads_; }
  /// As of the last flush().
  std::uint64_t sent() const { return seen_.sent; }
  std::uint64_t refused() const { return seen_.refused; }

 private:
  struct Batch {
    /// Runs point into it, so it must never move.
    Bytes bytes;
    std::vector<SendRun> runs;
    std::size_t datagrams = 0;
  };
  struct Lane {
    /// Only the caller touches this one.
    Batch filling;
    std::deque<Batch> waiting;
    bool is_taken = false;
  };
  struct Outcome {
    std::uint64_t sent = 0;
    std::uint64_t refused = 0;
    bool offloads = true;
  };

  static ByteView append(Batch& batch, ByteView datagram);
  static void count(Outcome& outcome, Batch& batch, std::size_t refused, const SocketBackend& backend);
  void share_with_helpers();
  /// Sends the next batch of a free lane, unless there is none. The lock is open meanwhile.
  bool send_next(std::unique_lock<std::mutex>& lock, SocketBackend& backend);
  void help(SocketBackend& backend);

  std::vector<std::unique_ptr<SocketBackend>> backends_;
  std::vector<Lane> lanes_;
  /// The lane whose last run may be extended.
  Lane* open_lane_ = nullptr;
  std::size_t unflushed_runs_ = 0;
  Outcome seen_;
  bool offloads_;

  /// Guards the lanes' `waiting` and `is_taken`, and the members below.
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_room_;
  std::size_t waiting_ = 0;
  std::size_t next_lane_ = 0;
  std::vector<Batch> spare_;
  Outcome outcome_;
  bool is_ending_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace flockwire::io
