// NATS's C client, with owners for its handles and results for its statuses. Nearly every call can block, so none
// belongs on the thread that forwards.
#pragma once

#include "server/cluster/settings.hpp"

#include <flockwire/core/bytes.hpp>

#include <memory>

namespace flockwire::server::cluster::nats {

/// It is called on one thread of the client's, in the order of arrival, and until the process ends.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_message(std::string_view subject, std::string_view reply_to, ByteView bytes) = 0;
};

/// Dropping it unsubscribes.
using Subscription = std::shared_ptr<void>;

/// Fails if a file that the settings name cannot be used.
Result<> check_files(const Settings& settings);

/// For any thread. Once it has failed it stays closed, and its owner makes another.
class Connection {
 public:
  static Result<std::shared_ptr<Connection>> open(const NatsUrl& url, const Settings& settings,
                                                  const std::string& client_name);

  Result<> publish(const std::string& subject, ByteView bytes);
  Result<Subscription> subscribe(const std::string& subject, Listener& listener);
  /// Gives nothing if nobody listens to that subject, or nobody answers in time.
  Result<std::optional<std::string>> request(const std::string& subject, std::string_view text, Duration patience);
  /// The round trip to NATS.
  Result<Duration> ping(Duration patience);
  /// What NATS last objected to without closing the connection, such as a subject that is not permitted.
  std::string complaint();
  void close();

 private:
  friend class Bucket;

  std::shared_ptr<void> handle_;
};

struct Entry {
  std::string key;
  std::string value;
  std::uint64_t revision = 0;
};

/// A bucket of JetStream's key-value store, for one thread at a time.
class Bucket {
 public:
  struct Options {
    std::string name;
    bool on_disk = false;
    /// Zero keeps entries for good. Otherwise the oldest also go when there are 500,000.
    Duration lifetime{};
    int replicas = 1;
  };

  /// Makes the bucket if it is missing.
  static Result<Bucket> open(const std::shared_ptr<Connection>& connection, const Options& options);

  Result<std::optional<Entry>> get(const std::string& key);
  /// Stores the value if the key is still at `entry.revision`, which is zero for a new key. It gives the new revision,
  /// or nothing if someone else was quicker.
  Result<std::optional<std::uint64_t>> replace(const Entry& entry);

  struct Changes {
    std::vector<Entry> entries;
    /// Whether all that the bucket held at the first call has now been given.
    bool is_complete = false;
  };
  /// All entries at first, and from then on what has changed. A key that was deleted has an empty value.
  Result<Changes> take_changes();

 private:
  // They are freed from the last to the first.
  std::shared_ptr<Connection> connection_;
  std::shared_ptr<void> context_;
  std::shared_ptr<void> store_;
  std::shared_ptr<void> watcher_;
  bool has_all_ = false;
};

}  // namespace flockwire::server::cluster::nats
