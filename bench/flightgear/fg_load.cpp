// fg_load: load generator for any server that speaks FlightGear's multiplayer protocol.
// Linux only. It shares no code with the server that it measures. It only ever talks to 127.0.0.1.
//
// Each simulated pilot owns one UDP socket on its own loopback address (127.1.x.y), flies a
// small circle and sends valid protocol-v2 position messages. Send times are spread evenly over
// the update period. After a warm-up and a short pause comes the measured window; the result is
// one JSON line on standard output.
//
//   --port N         server UDP port (required)
//   --pilots N       2..20000, default 50
//   --rate HZ        messages per pilot per second, default 10
//   --seconds S      measured window, at most 120, default 5
//   --layout L       cluster: everybody sees everybody (default)
//                    world:   sites spread evenly over the globe, --group pilots at each
//   --group N        pilots per site in the world layout, default 5
//   --size B         datagram size, 320..1200, default 500
//   --size-spread B  give each pilot a fixed size in size..size+B, default 0
//   --range NM       range requested in the header, default 100
//   --pid N          server process, for CPU accounting
//   --warm-up S      default 1
//   --listeners N    only so many pilots read what they are sent; default: all
//   --apart N        so many further pilots fly on the other side of the world, and listen; default 0
//
// For a server that sheds, a few of the listeners are judged closely: the lowest rate among the
// 8 aircraft nearest to each, the longest gap among the nearest 200, and how many it saw at all.
//
// Latency runs from just before the send call to the kernel's receive timestamp, so it does not
// include the time a datagram waits for this program. The sockets are polled and never slept
// on, so the server is not charged for waking receivers. A run with client_drops > 0, or with
// sent below planned, was limited by this program and says little about the server.
#include <arpa/inet.h>
#include <dirent.h>
#include <linux/sock_diag.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace {

constexpr double pi = 3.14159265358979323846;
constexpr int64_t second_ns = 1000000000;
constexpr uint32_t client_magic = 0x46474653, wire_version = 0x00010001, position_id = 7;
constexpr int stamp_at = 236;  // three generic int properties: send time high, low, sequence
constexpr int batch_size = 64;
constexpr size_t judged_pilots = 8, nearest_count = 8, refreshed_count = 200;
constexpr double circle_m = 500, speed_mps = 50;

using Vec = std::array<double, 3>;

struct Options {
  int port = 0, pilots = 50, group = 5, size = 500, spread = 0, range = 100, pid = 0, listeners = -1, apart = 0;
  double rate = 10, seconds = 5, warm_up = 1;
  std::string layout = "cluster";
};

struct Heard {
  uint32_t count = 0;
  int64_t last_ns = 0, longest_gap_ns = 0;
};

struct Pilot {
  bool listens = true, apart = false;
  std::vector<Heard> heard;  // by sender, if this pilot is judged
  int fd = -1;
  double lat = 0, lon = 0;  // radians, centre of the circle
  Vec centre{};
  uint32_t neighbours = 0, listening_neighbours = 0, sequence = 0;
  std::vector<uint8_t> packet;
};

[[noreturn]] void die(const std::string& what) {
  std::fprintf(stderr, "fg_load: %s\n", what.c_str());
  std::exit(2);
}

int64_t clock_ns(clockid_t id) {
  timespec t;
  clock_gettime(id, &t);
  return t.tv_sec * second_ns + t.tv_nsec;
}

void put32(uint8_t* p, uint32_t v) {
  v = htonl(v);
  std::memcpy(p, &v, 4);
}
uint32_t get32(const uint8_t* p) {
  uint32_t v;
  std::memcpy(&v, p, 4);
  return ntohl(v);
}
void put_f32(uint8_t* p, double d) {
  float f = float(d);
  uint32_t v;
  std::memcpy(&v, &f, 4);
  put32(p, v);
}
void put_f64(uint8_t* p, double d) {
  uint64_t v;
  std::memcpy(&v, &d, 8);
  put32(p, uint32_t(v >> 32));
  put32(p + 4, uint32_t(v));
}

Vec to_ecef(double lat, double lon, double height) {
  constexpr double a = 6378137.0, e2 = 6.69437999014e-3;
  const double n = a / std::sqrt(1 - e2 * std::sin(lat) * std::sin(lat));
  return {(n + height) * std::cos(lat) * std::cos(lon), (n + height) * std::cos(lat) * std::sin(lon),
          (n * (1 - e2) + height) * std::sin(lat)};
}

double distance(const Vec& a, const Vec& b) {
  const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
  return std::sqrt(x * x + y * y + z * z);
}

// Rotation vector of level flight: Rz(lon) * Ry(-lat - 90 deg) * Rz(heading).
Vec level_attitude(double lat, double lon, double heading) {
  const double b = (-lat - pi / 2) / 2, sum = (lon + heading) / 2, diff = (lon - heading) / 2;
  const double w = std::cos(b) * std::cos(sum);
  const Vec v{-std::sin(b) * std::sin(diff), std::sin(b) * std::cos(diff), std::cos(b) * std::sin(sum)};
  const double s = distance(v, {0, 0, 0});
  const double k = s < 1e-12 ? 0 : 2 * std::atan2(s, w) / s;
  return {k * v[0], k * v[1], k * v[2]};
}

// Everything in a pilot's message that never changes.
std::vector<uint8_t> make_packet(int index, int size, const Options& o) {
  std::vector<uint8_t> b(size_t(size), 0);
  uint8_t* p = b.data();
  put32(p, client_magic);
  put32(p + 4, wire_version);
  put32(p + 8, position_id);
  put32(p + 12, uint32_t(size));
  put32(p + 16, uint32_t(o.range));
  std::snprintf(reinterpret_cast<char*>(p + 24), 8, "L%05u", unsigned(index) % 100000);
  std::strcpy(reinterpret_cast<char*>(p + 32), "Aircraft/c172p/Models/c172p.xml");
  put_f64(p + 136, 1 / o.rate);
  put_f32(p + 180, speed_mps);
  put_f32(p + 200, speed_mps / circle_m);
  put32(p + 228, 0x1face002);
  put32(p + 232, 10u << 16 | 2);
  int at = stamp_at;
  for (uint32_t id = 10300; id < 10303; ++id, at += 8) put32(p + at, id);
  for (uint32_t id = 10303; id < 10320 && size - at >= 40; ++id, at += 8) {
    put32(p + at, id);
    put32(p + at + 4, id * uint32_t(index));
  }
  for (uint32_t id = 10500; id < 10580 && size - at >= 36; ++id, at += 4) put32(p + at, id << 16 | (id & 15));
  put32(p + at, 11990u << 16 | 1);
  at += 4;
  const int filler = size - at - 4;  // a generic string brings the size to the exact byte
  put32(p + at, 10100u << 16 | uint32_t(filler));
  std::memset(p + at + 4, 'x', size_t(filler));
  return b;
}

void open_socket(Pilot& p, int i) {
  p.fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
  if (p.fd < 0) die(std::string("socket: ") + std::strerror(errno));
  const int on = 1, buffer = p.listens ? 4 << 20 : 1;
  setsockopt(p.fd, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
  if (setsockopt(p.fd, SOL_SOCKET, SO_RCVBUFFORCE, &buffer, sizeof buffer) != 0)
    setsockopt(p.fd, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer);
  sockaddr_in self{};
  self.sin_family = AF_INET;
  self.sin_addr.s_addr = htonl(0x7f010000u + uint32_t(i / 250 * 256 + i % 250 + 1));
  if (bind(p.fd, reinterpret_cast<sockaddr*>(&self), sizeof self) != 0)
    die(std::string("bind: ") + std::strerror(errno));
}

void count_neighbours(std::vector<Pilot>& pilots, const Options& o) {
  const double range = o.range * 1852.0;
  for (size_t i = 0; i < pilots.size(); ++i)
    for (size_t j = 0; j < i; ++j) {
      const double d = distance(pilots[i].centre, pilots[j].centre);
      if (std::fabs(d - range) < 2.1 * circle_m)
        die("two pilots sit on the edge of the range, so the expected count is undefined; change --range or --group");
      if (d >= range) continue;
      ++pilots[i].neighbours, ++pilots[j].neighbours;
      pilots[i].listening_neighbours += pilots[j].listens, pilots[j].listening_neighbours += pilots[i].listens;
    }
}

std::vector<Pilot> make_pilots(const Options& o) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  std::vector<Pilot> pilots(size_t(o.pilots + o.apart));
  const bool world = o.layout == "world";
  const int per_site = world ? o.group : o.pilots, sites = (o.pilots + per_site - 1) / per_site;
  const double golden = pi * (3 - std::sqrt(5.0));
  const int listeners = o.listeners < 0 ? o.pilots : std::min(o.listeners, o.pilots);
  // Whether pilot i is among `count` that are spread evenly.
  const auto chosen = [&](int i, int count) { return int64_t(i) * count % o.pilots < count; };
  for (int i = 0, listening = 0; i < o.pilots + o.apart; ++i) {
    Pilot& p = pilots[size_t(i)];
    p.apart = i >= o.pilots;
    p.listens = p.apart || chosen(i, listeners);
    const bool judged = p.apart || (p.listens && listening++ % std::max(1, listeners / int(judged_pilots)) == 0);
    if (judged) p.heard.resize(pilots.size());
    const int site = i % sites, member = i / sites;
    const double lat = world ? std::asin(0.98 * (1 - (2 * site + 1.0) / sites)) + 1e-3 : 0.8733;
    const double lon = world ? std::remainder(site * golden + 0.1, 2 * pi) : 0.1495;
    const double offset = 10000 * std::sqrt((member + 0.5) / per_site) / 6371000;  // within 10 km
    p.lat = lat + offset * std::cos(member * golden);
    p.lon = lon + offset * std::sin(member * golden) / std::cos(lat);
    if (p.apart) p.lat = -0.5917, p.lon = 2.6389 + 1e-5 * (i - o.pilots);
    p.centre = to_ecef(p.lat, p.lon, 1000);
    p.packet = make_packet(i, o.size + int(uint32_t(i) * 2654435761u % uint32_t(o.spread + 1)), o);

    open_socket(p, i);
  }
  count_neighbours(pilots, o);
  return pilots;
}

// CPU seconds of a process. The tick counters include threads that have ended; the scheduler's
// per-thread counters are finer. The larger of the two totals is the better one.
double process_cpu(int pid) {
  if (pid == 0) return 0;
  const std::string root = "/proc/" + std::to_string(pid);
  std::string line, skip;
  if (!std::getline(std::ifstream(root + "/stat") >> std::ws, line)) die("cannot read " + root + "/stat");
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int i = 0; i < 11; ++i) fields >> skip;
  double user = 0, system = 0, fine = 0;
  fields >> user >> system;
  if (DIR* dir = opendir((root + "/task").c_str())) {
    while (dirent* e = readdir(dir)) {
      double ns = 0;
      if (e->d_name[0] != '.' && std::ifstream(root + "/task/" + e->d_name + "/schedstat") >> ns) fine += ns / 1e9;
    }
    closedir(dir);
  }
  const double tick = double(sysconf(_SC_CLK_TCK));
  return std::max(fine, (user + system) / tick);
}

class Run {
 public:
  explicit Run(const Options& o) : o_(o), pilots_(make_pilots(o)) {
    server_.sin_family = AF_INET;
    server_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    server_.sin_port = htons(uint16_t(o.port));
    uint32_t most = 1;
    for (const Pilot& p : pilots_) most = std::max(most, p.neighbours);
    poll_hz_ = std::clamp(most * o.rate / 48, 5.0, 200.0);  // about 48 datagrams waiting at each poll
  }

  void execute() {
    fly(std::max(o_.warm_up, 3 / o_.rate));
    settle();
    sent_ = expected_ = 0;
    window_start_ = clock_ns(CLOCK_REALTIME);
    const double before = process_cpu(o_.pid);
    const int64_t own_before = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    const uint64_t planned = fly(o_.seconds);
    window_end_ = clock_ns(CLOCK_REALTIME);
    settle();
    const double after = process_cpu(o_.pid);
    report(planned, after - before, double(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own_before) / 1e9);
  }

 private:
  // Sends and polls on schedule. After a stall the schedule slips: catching up in one burst
  // would overflow the server's socket and blame the server for this program's hiccup.
  uint64_t fly(double seconds) {
    const uint64_t n = pilots_.size(), planned = uint64_t(std::llround(seconds * o_.rate)) * n;
    const double send_hz = o_.rate * double(n), polls_hz = poll_hz_ * double(n);
    const int64_t start = clock_ns(CLOCK_MONOTONIC);
    uint64_t sends = 0, polls = 0;
    double slip = 0;
    while (sends < planned) {
      const double elapsed = double(clock_ns(CLOCK_MONOTONIC) - start) / 1e9;
      if (elapsed > 2 * seconds + 1) break;
      slip = std::max(slip, elapsed - double(sends) / send_hz - 0.002);
      const double t = elapsed - slip;
      while (sends < planned && double(sends) / send_hz <= t) send(pilots_[sends++ % n]);
      while (double(polls) / polls_hz <= t) receive(polls++ % n);
      const double wake = std::max(t + 250e-6, double(sends) / send_hz) + slip;
      const int64_t at = start + int64_t(wake * 1e9);
      const timespec until{at / second_ns, at % second_ns};
      clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
    }
    flown_ = double(clock_ns(CLOCK_MONOTONIC) - start) / 1e9;
    return planned;
  }

  // Waits until nothing has arrived for 200 ms, or for 3 s at most.
  void settle() {
    for (int round = 0, quiet = 0; round < 120 && quiet < 8; ++round) {
      usleep(25000);
      int got = 0;
      for (size_t i = 0; i < pilots_.size(); ++i) got += receive(i);
      quiet = got ? 0 : quiet + 1;
    }
  }

  void send(Pilot& p) {
    uint8_t* b = p.packet.data();
    const int64_t now = clock_ns(CLOCK_REALTIME);
    const double time_of_day = double(now % (86400 * second_ns)) / 1e9;
    const double angle = std::fmod(time_of_day * speed_mps / circle_m, 2 * pi), r = circle_m / 6371000;
    const double lat = p.lat + r * std::cos(angle), lon = p.lon + r * std::sin(angle) / std::cos(p.lat);
    const Vec position = to_ecef(lat, lon, 1000), attitude = level_attitude(lat, lon, angle + pi / 2);
    put_f64(b + 128, time_of_day);
    for (size_t k = 0; k < 3; ++k) {
      put_f64(b + 144 + 8 * k, position[k]);
      put_f32(b + 168 + 4 * k, attitude[k]);
    }
    put32(b + stamp_at + 4, uint32_t(uint64_t(now) >> 32));
    put32(b + stamp_at + 12, uint32_t(now));
    put32(b + stamp_at + 20, p.sequence++);
    iovec io{b, p.packet.size()};
    mmsghdr m{};
    m.msg_hdr.msg_name = &server_;
    m.msg_hdr.msg_namelen = sizeof server_;
    m.msg_hdr.msg_iov = &io;
    m.msg_hdr.msg_iovlen = 1;
    if (sendmmsg(p.fd, &m, 1, 0) == 1) ++sent_, expected_ += p.listening_neighbours;
  }

  int receive(size_t index) {
    if (!pilots_[index].listens) return 0;
    for (int total = 0;;) {
      for (int i = 0; i < used_; ++i) {
        io_[i] = {data_[i], sizeof data_[i]};
        messages_[i].msg_hdr = {nullptr, 0, &io_[i], 1, control_[i], sizeof control_[i], 0};
      }
      used_ = std::max(0, recvmmsg(pilots_[index].fd, messages_, batch_size, 0, nullptr));
      if (window_start_ != 0)
        for (int i = 0; i < used_; ++i) account(index, data_[i], messages_[i]);
      total += used_;
      if (used_ < batch_size || total >= 64 * batch_size) return total;
    }
  }

  void account(size_t receiver, const uint8_t* b, mmsghdr& m) {
    // The checks FlightGear applies before it looks at a message.
    if (m.msg_len <= 32 || m.msg_len > 1200 || get32(b) != client_magic || get32(b + 4) != wire_version ||
        get32(b + 12) != m.msg_len) {
      ++invalid_;
      return;
    }
    if (get32(b + 8) != position_id || m.msg_len < stamp_at + 24 || b[24] != 'L' || get32(b + stamp_at) != 10300) {
      ++unexpected_;
      return;
    }
    const auto stamp = int64_t(uint64_t(get32(b + stamp_at + 4)) << 32 | get32(b + stamp_at + 12));
    if (stamp < window_start_) return;  // left over from the warm-up
    size_t sender = 0;
    for (int k = 25; k < 30; ++k) sender = sender * 10 + size_t(b[k] - '0');
    if (sender >= pilots_.size() || sender == receiver ||
        distance(pilots_[sender].centre, pilots_[receiver].centre) >= o_.range * 1852.0) {
      ++unexpected_;
      return;
    }
    ++delivered_;
    if (std::vector<Heard>& heard = pilots_[receiver].heard; !heard.empty()) {
      Heard& h = heard[sender];
      h = {h.count + 1, stamp, std::max(h.longest_gap_ns, stamp - std::max(h.last_ns, window_start_))};
    }
    const cmsghdr* c = CMSG_FIRSTHDR(&m.msg_hdr);
    if (c && c->cmsg_level == SOL_SOCKET && c->cmsg_type == SCM_TIMESTAMPNS) {
      timespec t;
      std::memcpy(&t, CMSG_DATA(c), sizeof t);
      const int64_t us = (t.tv_sec * second_ns + t.tv_nsec - stamp) / 1000;
      if (pilots_[receiver].apart) apart_us_.push_back(us);
      ++latency_us_[size_t(std::clamp<int64_t>(us, 0, int64_t(latency_us_.size()) - 1))];
    }
  }

  long long percentile(double q) const {
    uint64_t seen = 0;
    for (size_t us = 0; us < latency_us_.size(); ++us)
      if ((seen += latency_us_[us]) > 0 && double(seen) >= q * double(delivered_)) return static_cast<long long>(us);
    return -1;
  }

  struct Judgement {
    double nearest_hz = HUGE_VAL, longest_gap_s = 0;
    size_t seen = SIZE_MAX;
  };

  // The worst of the judged pilots, either among those apart or among the rest.
  Judgement judge(bool apart) const {
    Judgement worst;
    for (const Pilot& p : pilots_) {
      if (p.heard.empty() || p.apart != apart) continue;
      std::vector<std::pair<double, size_t>> order;
      for (size_t i = 0; i < pilots_.size(); ++i) order.emplace_back(distance(p.centre, pilots_[i].centre), i);
      std::sort(order.begin(), order.end());
      for (size_t rank = 1; rank <= std::min<size_t>(p.neighbours, refreshed_count); ++rank) {
        const Heard& h = p.heard[order[rank].second];
        const int64_t gap = std::max(h.longest_gap_ns, window_end_ - std::max(h.last_ns, window_start_));
        worst.longest_gap_s = std::max(worst.longest_gap_s, double(gap) / 1e9);
        if (rank <= nearest_count) worst.nearest_hz = std::min(worst.nearest_hz, h.count / flown_);
      }
      const auto seen = std::count_if(p.heard.begin(), p.heard.end(), [](const Heard& h) { return h.count > 0; });
      worst.seen = std::min(worst.seen, size_t(seen));
    }
    return worst;
  }

  void report(uint64_t planned, double cpu, double own) {
    const Judgement crowd = judge(false), apart = judge(true);
    const bool has_judged = crowd.nearest_hz != HUGE_VAL;
    std::sort(apart_us_.begin(), apart_us_.end());
    uint64_t drops = 0;
    for (const Pilot& p : pilots_) {
      uint32_t info[SK_MEMINFO_VARS] = {};
      socklen_t length = sizeof info;
      if (p.listens && getsockopt(p.fd, SOL_SOCKET, SO_MEMINFO, info, &length) == 0) drops += info[SK_MEMINFO_DROPS];
    }
    const auto number = [](bool known, double v, int decimals) {
      char text[48];
      std::snprintf(text, sizeof text, "%.*f", decimals, v);
      return std::string(known ? text : "null");
    };
    const auto count = [](uint64_t v) { return std::to_string(v); };
    const std::pair<const char*, std::string> fields[] = {
        {"layout", '"' + o_.layout + '"'},
        {"pilots", count(uint64_t(o_.pilots))},
        {"rate", number(true, o_.rate, 1)},
        {"size", count(uint64_t(o_.size))},
        {"seconds", number(true, flown_, 2)},
        {"planned", count(planned)},
        {"sent", count(sent_)},
        {"expected", count(expected_)},
        {"delivered", count(delivered_)},
        {"delivered_ratio", number(expected_ > 0, double(delivered_) / double(expected_), 4)},
        {"invalid", count(invalid_)},
        {"unexpected", count(unexpected_)},
        {"client_drops", count(drops)},
        {"latency_p50_us", number(delivered_ > 0, double(percentile(0.50)), 0)},
        {"latency_p99_us", number(delivered_ > 0, double(percentile(0.99)), 0)},
        {"nearest_hz", number(has_judged, crowd.nearest_hz, 2)},
        {"longest_gap_s", number(has_judged, crowd.longest_gap_s, 2)},
        {"seen", number(has_judged, double(crowd.seen), 0)},
        {"apart_hz", number(o_.apart > 1, apart.nearest_hz, 2)},
        {"apart_p99_us",
         number(!apart_us_.empty(), apart_us_.empty() ? 0 : double(apart_us_[apart_us_.size() * 99 / 100]), 0)},
        {"server_cpu_s", number(o_.pid != 0, cpu, 3)},
        {"cpu_ns_per_delivered", number(o_.pid != 0 && delivered_ > 0, cpu * 1e9 / double(delivered_), 0)},
        {"generator_cpu_s", number(true, own, 3)}};
    char separator = '{';
    for (const auto& [key, value] : fields) std::printf("%c\"%s\":%s", separator, key, value.c_str()), separator = ',';
    std::puts("}");
  }

  Options o_;
  std::vector<Pilot> pilots_;
  sockaddr_in server_{};
  double poll_hz_ = 0, flown_ = 0;
  int64_t window_start_ = 0, window_end_ = 0;
  std::vector<int64_t> apart_us_;
  uint64_t sent_ = 0, expected_ = 0, delivered_ = 0, invalid_ = 0, unexpected_ = 0;
  std::vector<uint32_t> latency_us_ = std::vector<uint32_t>(3000000);
  int used_ = batch_size;  // receive slots that need resetting
  mmsghdr messages_[batch_size]{};
  iovec io_[batch_size]{};
  uint8_t data_[batch_size][1280]{};
  alignas(cmsghdr) char control_[batch_size][64]{};
};

constexpr const char* usage =
    "usage: fg_load --port N [--pilots N] [--rate HZ] [--seconds S] [--layout cluster|world] "
    "[--group N] [--size B] [--size-spread B] [--range NM] [--pid N] [--warm-up S] [--listeners N] [--apart N]";

void set_option(Options& o, const std::string& key, const char* text) {
  const auto value = [&](double low, double high) {
    char* end = nullptr;
    const double v = std::strtod(text, &end);
    if (*end != 0 || !(v >= low && v <= high)) die("bad value for " + key);
    return v;
  };
  const std::tuple<const char*, int*, double, double> whole[] = {
      {"--port", &o.port, 1, 65535},  {"--pilots", &o.pilots, 2, 20000},       {"--group", &o.group, 1, 20000},
      {"--size", &o.size, 320, 1200}, {"--size-spread", &o.spread, 0, 880},    {"--range", &o.range, 1, 32767},
      {"--pid", &o.pid, 1, 1e9},      {"--listeners", &o.listeners, 0, 20000}, {"--apart", &o.apart, 0, 100}};
  for (const auto& [name, field, low, high] : whole) {
    if (key != name) continue;
    *field = int(value(low, high));
    return;
  }
  if (key == "--rate")
    o.rate = value(1, 200);
  else if (key == "--seconds")
    o.seconds = value(1, 120);
  else if (key == "--warm-up")
    o.warm_up = value(1, 120);
  else if (key == "--layout")
    o.layout = text;
  else
    die(usage);
}

Options parse(int argc, char** argv) {
  Options o;
  if (argc % 2 == 0) die(usage);
  for (int i = 1; i < argc; i += 2) set_option(o, argv[i], argv[i + 1]);
  if (o.port == 0 || (o.layout != "cluster" && o.layout != "world")) die(usage);
  if (o.size + o.spread > 1200) die("size plus spread exceeds 1200");
  return o;
}

}  // namespace

int main(int argc, char** argv) {
  static Run run(parse(argc, argv));
  run.execute();
}
