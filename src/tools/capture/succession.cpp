#include "tools/capture/succession.hpp"

#include "tools/capture/steady_reader.hpp"

#include <algorithm>
#include <compare>
#include <iterator>
#include <map>
#include <utility>

namespace flockwire::capture {
namespace {

/// The longest silence between two files that are taken to follow on.
constexpr Duration longest_join = std::chrono::seconds{2};
/// Of each file's senders, those with the lowest keys are kept, so that two files keep the same ones.
constexpr std::size_t senders_compared = 64;

struct Sighting {
  Time time{};
  Duration stamp{};
};

/// How a file begins and ends.
struct FileEnds {
  void note(const SenderStamp& found, Time time) {
    const Sighting sighting{time, found.stamp};
    senders.try_emplace(found.sender, sighting, sighting).first->second.second = sighting;
    if (senders.size() > senders_compared) senders.erase(std::prev(senders.end()));
  }

  /// These two are `never` in a file without datagrams.
  Time first_recorded = never;
  Time last_recorded = never;
  /// These and the sightings are in mended time.
  Time first{};
  Time last{};
  /// The first and the last sighting of each.
  std::map<std::uint64_t, std::pair<Sighting, Sighting>> senders;
};

/// A possible step from one file to the next. The likeliest sorts first.
struct Join {
  bool by_time_alone = false;
  Duration silence{};
  std::size_t from = 0;
  std::size_t to = 0;

  auto operator<=>(const Join&) const = default;
};

Result<FileEnds> read_ends(const std::string& path, std::span<const StampReader> stamp_readers) {
  FileEnds ends;
  if (is_stream(path)) return ends;
  auto reader = Reader::open(path);
  if (!reader) return reader.error();
  SteadyReader steady(std::move(*reader), true);
  while (const Datagram* datagram = steady.next()) {
    if (ends.first_recorded == never) {
      ends.first_recorded = steady.recorded();
      ends.first = datagram->time;
    }
    ends.last_recorded = steady.recorded();
    ends.last = std::max(ends.last, datagram->time);
    for (const StampReader read_stamp : stamp_readers) {
      if (const auto found = read_stamp(datagram->bytes)) ends.note(*found, datagram->time);
    }
  }
  return ends;
}

/// The time between the files by one sender's clock, if that runs on from the one into the other.
std::optional<Duration> silence_between(const FileEnds& before, const FileEnds& after, std::uint64_t sender) {
  const auto& [earliest, leaving] = before.senders.at(sender);
  const auto& [entering, latest] = after.senders.at(sender);
  // A clock that has stopped would join anything.
  if (latest.stamp <= leaving.stamp || entering.stamp <= earliest.stamp) return std::nullopt;
  const Duration silence =
      entering.stamp - leaving.stamp - (before.last - leaving.time) - (entering.time - after.first);
  if (silence < -SteadyReader::usual_disorder) return std::nullopt;
  return std::chrono::abs(silence);
}

void add_joins_by_stamp(const std::vector<FileEnds>& files, std::vector<Join>& joins) {
  std::multimap<std::pair<std::uint64_t, Duration>, std::size_t> by_first_stamp;
  for (std::size_t index = 0; index < files.size(); ++index) {
    for (const auto& [sender, seen] : files[index].senders)
      by_first_stamp.emplace(std::pair(sender, seen.first.stamp), index);
  }
  for (std::size_t from = 0; from < files.size(); ++from) {
    for (const auto& [sender, seen] : files[from].senders) {
      const auto end = by_first_stamp.upper_bound({sender, seen.second.stamp + longest_join});
      for (auto next = by_first_stamp.lower_bound({sender, seen.second.stamp}); next != end; ++next) {
        if (const auto silence = silence_between(files[from], files[next->second], sender))
          joins.push_back({false, *silence, from, next->second});
      }
    }
  }
}

void add_joins_by_time(const std::vector<FileEnds>& files, std::vector<Join>& joins) {
  std::multimap<Time, std::size_t> by_first_time;
  for (std::size_t index = 0; index < files.size(); ++index) by_first_time.emplace(files[index].first_recorded, index);
  for (std::size_t from = 0; from < files.size(); ++from) {
    const Time last = files[from].last_recorded;
    if (last == never) continue;
    const auto end = by_first_time.upper_bound(last + longest_join);
    for (auto next = by_first_time.lower_bound(last); next != end; ++next)
      joins.push_back({true, next->first - last, from, next->second});
  }
}

}  // namespace

Result<Successors> find_successors(const std::vector<std::string>& paths, std::span<const StampReader> stamp_readers) {
  std::vector<FileEnds> files;
  for (const std::string& path : paths) {
    auto ends = read_ends(path, stamp_readers);
    if (!ends) return ends.error();
    files.push_back(std::move(*ends));
  }
  std::vector<Join> joins;
  add_joins_by_stamp(files, joins);
  add_joins_by_time(files, joins);
  std::sort(joins.begin(), joins.end());

  Successors successors(paths.size());
  std::vector<bool> has_predecessor(paths.size());
  for (const Join& join : joins) {
    if (successors[join.from] || has_predecessor[join.to]) continue;
    std::size_t chain_end = join.to;
    while (const auto next = successors[chain_end]) chain_end = *next;
    if (chain_end == join.from) continue;
    successors[join.from] = join.to;
    has_predecessor[join.to] = true;
  }
  return successors;
}

}  // namespace flockwire::capture
