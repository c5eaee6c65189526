#include "server/cluster/link.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace flockwire::server::cluster {
namespace {

constexpr std::chrono::milliseconds reconnect_pause{500};
constexpr std::chrono::milliseconds ping_interval{500};
constexpr std::chrono::seconds ping_patience{2};
constexpr std::size_t remembered_round_trips = 16;
constexpr std::chrono::milliseconds longest_wait_to_publish{100};
constexpr std::chrono::milliseconds farewell_patience{300};
/// In each direction.
constexpr std::size_t max_backlog_bytes = 16 << 20;
/// What a message costs in memory beside its bytes.
constexpr std::size_t message_overhead_bytes = 160;
/// So much is handled in one go, which is about as many positions as one read of the pilots' socket brings.
constexpr std::size_t bytes_per_drain = 40'000;
/// A region stays subscribed for this long, so that a pilot who circles on its edge costs NATS nothing.
constexpr std::chrono::seconds region_lingering{5};

std::size_t weight_of(const Link::Message& message) {
  return message.bytes.size() + message_overhead_bytes;
}

}  // namespace

/// Carries messages from the client's thread to the loop's.
class Link::Inbox final : public nats::Listener {
 public:
  /// The client may call a listener until the process ends, so none is ever freed.
  static Inbox& make(std::function<void()> wake) {
    static auto* const all = new std::deque<Inbox>();
    Inbox& inbox = all->emplace_back();
    inbox.wake_ = std::move(wake);
    return inbox;
  }

  void on_message(std::string_view subject, std::string_view reply_to, ByteView bytes) override {
    Message message{std::string(subject), {bytes.begin(), bytes.end()}, std::string(reply_to), io::now()};
    std::unique_lock lock(mutex_);
    bytes_ += weight_of(message);
    messages_.push_back(std::move(message));
    for (; bytes_ > max_backlog_bytes; ++dropped) pop();
    if (std::exchange(is_awaited_, true)) return;
    lock.unlock();
    wake_();
  }

  /// If it leaves any, it wakes the loop again.
  std::vector<Message> take_some() {
    std::vector<Message> taken;
    std::unique_lock lock(mutex_);
    for (const std::size_t before = bytes_; !messages_.empty() && before - bytes_ < bytes_per_drain;)
      taken.push_back(pop());
    is_awaited_ = !messages_.empty();
    if (!is_awaited_) return taken;
    lock.unlock();
    wake_();
    return taken;
  }

  std::atomic<std::uint64_t> dropped = 0;

 private:
  Message pop() {
    Message first = std::move(messages_.front());
    messages_.pop_front();
    bytes_ -= weight_of(first);
    return first;
  }

  std::function<void()> wake_;
  std::mutex mutex_;
  std::deque<Message> messages_;
  std::size_t bytes_ = 0;
  bool is_awaited_ = false;
};

/// The subscriptions of one connection.
struct Link::Subscribed {
  struct Area {
    nats::Subscription subscription;
    Time wanted_at{};
  };

  void follow(std::span<const world::View> views, nats::Listener& listener) {
    const Time now = io::now();
    for (const Region& region : cover(views)) {
      Area& area = areas[region];
      area.wanted_at = now;
      if (area.subscription) continue;
      // A failure means that the connection is lost, which the next ping finds.
      if (auto made = connection->subscribe(region.subject(), listener)) area.subscription = *std::move(made);
    }
    std::erase_if(areas, [&](const auto& entry) { return now - entry.second.wanted_at > region_lingering; });
  }

  std::shared_ptr<nats::Connection> connection;
  std::vector<nats::Subscription> fixed;
  std::map<Region, Area> areas;
};

Link::Link(io::EventLoop& loop, Settings settings, std::string client_name, std::vector<std::string> subjects,
           Events events)
    : settings_(std::move(settings)),
      client_name_(std::move(client_name)),
      subjects_(std::move(subjects)),
      events_(std::move(events)),
      way_back_(loop),
      inbox_(Inbox::make([this, post = way_back_.poster()] { post([this] { drain_inbox(); }); })),
      timer_(loop, [this] { connection_ ? ping() : connect(); }) {
  connect();
}

Link::~Link() {
  publisher_.wait(farewell_patience);
  lose({});
  // The client's library must not be in use when the process ends, unless it is stuck.
  for (io::Worker* worker : {&keeper_, &subscriber_}) worker->wait(farewell_patience);
}

void Link::connect() {
  keeper_.post([this, post = way_back_.poster(), url = settings_.urls[url_], settings = settings_, name = client_name_,
                subjects = subjects_, &inbox = inbox_] {
    const auto made = [&]() -> Result<std::shared_ptr<Subscribed>> {
      const auto opened = nats::Connection::open(url, settings, name);
      if (!opened) return opened.error();
      auto subscribed = std::make_shared<Subscribed>(Subscribed{*opened});
      for (const std::string& subject : subjects) {
        const auto subscription = (*opened)->subscribe(subject, inbox);
        if (!subscription) return subscription.error();
        subscribed->fixed.push_back(*subscription);
      }
      return subscribed;
    }();
    post([this, made] {
      if (made) {
        subscribed_ = *made;
        connection_ = subscribed_->connection;
        trouble_.clear();
        ping();
      } else {
        lose(made.error());
      }
      events_.changed();
    });
  });
}

void Link::ping() {
  keeper_.post([this, post = way_back_.poster(), connection = connection_] {
    const Result<Duration> round_trip = connection->ping(ping_patience);
    post([this, round_trip, complaint = round_trip ? connection->complaint() : ""] {
      if (!round_trip) {
        lose(round_trip.error());
        return events_.changed();
      }
      trouble_ = complaint;
      round_trips_.push_back(*round_trip);
      if (round_trips_.size() > remembered_round_trips) round_trips_.pop_front();
      timer_.set(io::now() + ping_interval);
    });
  });
}

void Link::lose(const Error& why) {
  trouble_ = address() + ": " + why.message;
  url_ = (url_ + 1) % settings_.urls.size();
  round_trips_.clear();
  regions_ = 0;
  timer_.set(io::now() + reconnect_pause);
  connection_.reset();
  // Closing can block, so the last references go with a job.
  if (subscribed_)
    subscriber_.post([subscribed = std::exchange(subscribed_, nullptr)] { subscribed->connection->close(); });
}

Duration Link::delay() const {
  return round_trips_.empty() ? Duration{} : *std::ranges::min_element(round_trips_) / 2;
}

std::uint64_t Link::dropped() const {
  return backlog_->dropped + inbox_.dropped;
}

void Link::publish(std::vector<Message> messages) {
  if (!connection_) return;
  std::size_t bytes = 0;
  for (const Message& message : messages) bytes += weight_of(message);
  if (backlog_->bytes + bytes > max_backlog_bytes) {
    backlog_->dropped += messages.size();
    return;
  }
  backlog_->bytes += bytes;
  publisher_.post([connection = connection_, backlog = backlog_, messages = std::move(messages), bytes,
                   stale_at = io::now() + longest_wait_to_publish] {
    const bool is_stale = io::now() > stale_at;
    for (const Message& message : messages) {
      if (is_stale || !connection->publish(message.subject, message.bytes)) ++backlog->dropped;
    }
    backlog->bytes -= bytes;
  });
}

void Link::look_at(std::vector<world::View> views) {
  if (!subscribed_ || std::exchange(is_subscribing_, true)) return;
  subscriber_.post(
      [this, post = way_back_.poster(), subscribed = subscribed_, views = std::move(views), &inbox = inbox_] {
        subscribed->follow(views, inbox);
        post([this, regions = subscribed->areas.size()] {
          is_subscribing_ = false;
          regions_ = connection_ ? regions : 0;
        });
      });
}

void Link::drain_inbox() {
  const Time now = io::now();
  for (const Message& message : inbox_.take_some()) events_.received(message, now);
  events_.received_all();
}

}  // namespace flockwire::server::cluster
