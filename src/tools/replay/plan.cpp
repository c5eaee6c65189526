#include "tools/replay/plan.hpp"

#include "base/core/text.hpp"
#include "tools/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace flockwire::tools {
namespace {

constexpr std::size_t max_name_size = 7;

struct Take {
  Source source;
  Summary summary;
};

/// One aircraft of the replay.
struct Actor {
  const Take* take;
  const Summary::Entity* entity;
  Role role;
  Duration shift{};

  bool answers_to(std::string_view name) const {
    return equal_ignoring_case(name, role.name) || (!role.renamed && equal_ignoring_case(name, entity->label));
  }
};

std::vector<std::string> names_of(const std::vector<Actor>& cast) {
  std::vector<std::string> names;
  names.reserve(cast.size());
  for (const Actor& actor : cast) names.push_back(actor.role.name);
  return names;
}

Result<Actor*> find_actor(std::vector<Actor>& cast, const std::string& name) {
  auto found = std::find_if(cast.begin(), cast.end(), [&](const Actor& actor) { return actor.role.name == name; });
  if (found == cast.end())
    found = std::find_if(cast.begin(), cast.end(), [&](const Actor& actor) { return actor.answers_to(name); });
  if (found != cast.end()) return &*found;
  std::vector<std::string> names = names_of(cast);
  names.resize(std::min<std::size_t>(names.size(), 30));
  return Error{
      printable(fmt::format("nobody in the replay is called '{}'; there are: {}", name, fmt::join(names, ", ")))};
}

Result<std::vector<Take>> read_takes(const ReplayOptions& options, std::vector<std::string>& warnings) {
  std::vector<Take> takes;
  for (const std::string& path : options.source.paths) {
    Source source = options.source;
    if (!options.in_sequence) source.paths = {path};
    auto scanner = Scanner::open(source);
    if (!scanner) return scanner.error();
    source.on_progress = nullptr;
    takes.push_back({source, summarise(*scanner)});
    for (const std::string& warning : scanner->warnings()) warnings.push_back(fmt::format("{}: {}", path, warning));
    std::erase_if(takes.back().summary.entities, [](const auto& entity) { return !entity.protocol->can_replay; });
    if (takes.back().summary.entities.empty())
      return Error{fmt::format("{} holds no aircraft that can be replayed", path)};
    if (options.in_sequence) break;
  }
  return takes;
}

/// The same pilot flies every pass, so later files' aircraft are numbered.
Result<std::vector<Actor>> cast_takes(const std::vector<Take>& takes) {
  std::vector<Actor> cast;
  for (const Take& take : takes) {
    std::vector<std::string> taken = names_of(cast);
    const std::size_t earlier = taken.size();
    for (const Summary::Entity& entity : take.summary.entities) taken.push_back(entity.id);
    for (const Summary::Entity& entity : take.summary.entities) {
      if (!cast.empty() && entity.protocol != cast[0].entity->protocol) {
        return Error{fmt::format("the captures hold both {} and {}; choose one with --protocol",
                                 cast[0].entity->protocol->name, entity.protocol->name)};
      }
      const auto others = std::span(taken).first(earlier);
      const bool clashes = std::find(others.begin(), others.end(), entity.id) != others.end();
      if (clashes) taken.push_back(unused_name(entity.id, taken));
      cast.push_back({&take, &entity, {clashes ? taken.back() : entity.id, clashes}});
    }
  }
  return cast;
}

Result<> pick_and_rename(const ReplayOptions& options, std::vector<Actor>& cast) {
  // Everyone is found before anyone is changed, so that two names can be swapped.
  std::vector<const Actor*> picked;
  for (const std::string& name : options.picks) {
    const auto actor = find_actor(cast, name);
    if (!actor) return actor.error();
    picked.push_back(*actor);
  }
  std::vector<Actor*> renamed;
  for (const auto& [old_name, new_name] : options.renames) {
    const auto actor = find_actor(cast, old_name);
    if (!actor) return actor.error();
    renamed.push_back(*actor);
  }
  for (std::size_t i = 0; i < renamed.size(); ++i) renamed[i]->role = {options.renames[i].second, true};
  if (picked.empty()) return {};
  std::vector<Actor> kept;
  std::copy_if(cast.begin(), cast.end(), std::back_inserter(kept),
               [&](const Actor& actor) { return std::find(picked.begin(), picked.end(), &actor) != picked.end(); });
  cast = std::move(kept);
  return {};
}

Result<> add_copies(const ReplayOptions& options, std::vector<Actor>& cast) {
  if (const double d = options.diamond_m.value_or(0); d > 0) {
    for (const Vec3& slot : {Vec3{-d, -d, 0}, Vec3{-d, d, 0}, Vec3{-2 * d, 0, 0}}) {
      cast.push_back({cast[0].take, cast[0].entity, {unused_name(cast[0].role.name, names_of(cast)), true, slot}});
    }
  }
  for (const auto& [name, original] : options.copies) {
    const auto actor = find_actor(cast, original);
    if (!actor) return actor.error();
    cast.push_back({(*actor)->take, (*actor)->entity, {name, true, (*actor)->role.offset_m}});
  }
  for (const Actor& actor : cast) {
    if (!actor.role.renamed) continue;
    const std::string& name = actor.role.name;
    if (actor.entity->protocol->name == "flightgear" && name.size() > max_name_size) {
      return Error{fmt::format("'{}' is longer than the 7 characters of a FlightGear callsign", printable(name))};
    }
    if (std::count_if(cast.begin(), cast.end(), [&](const Actor& other) { return other.role.name == name; }) > 1) {
      return Error{fmt::format("two aircraft would be called '{}'", printable(name))};
    }
  }
  return {};
}

template <class T, class Apply>
Result<> apply_by_name(const ReplayOptions::ByName<T>& changes, std::vector<Actor>& cast, Apply apply) {
  for (const auto& change : changes) {
    const auto named = change.first.empty() ? Result<Actor*>(nullptr) : find_actor(cast, change.first);
    if (!named) return named.error();
    for (Actor& actor : cast) {
      if (*named == nullptr || *named == &actor) apply(actor, change.second);
    }
  }
  return {};
}

Result<> direct(const ReplayOptions& options, std::vector<Actor>& cast) {
  Result<> result = pick_and_rename(options, cast);
  if (result) result = add_copies(options, cast);
  if (result) result = apply_by_name(options.shifts, cast, [](Actor& actor, Duration by) { actor.shift += by; });
  if (result)
    result = apply_by_name(options.offsets_m, cast, [](Actor& actor, const Vec3& by) { actor.role.offset_m += by; });
  return result;
}

/// Aircraft share a reading of their capture unless they differ in timing or are copies of one another.
void place_in_part(const Actor& actor, Duration start, std::vector<Part>& parts) {
  const Time origin = actor.take->summary.first.value_or(Time{}) + start;
  auto part = std::find_if(parts.begin(), parts.end(), [&](const Part& known) {
    return known.source.paths == actor.take->source.paths && known.shift == actor.shift &&
           !known.roles.contains(actor.entity->id);
  });
  if (part == parts.end()) part = parts.insert(part, {actor.take->source, origin, actor.shift});
  part->source.protocol = actor.entity->protocol->name;
  part->roles.emplace(actor.entity->id, actor.role);
}

}  // namespace

std::string unused_name(const std::string& name, const std::vector<std::string>& taken) {
  std::string candidate = name;
  for (int number = 2; std::find(taken.begin(), taken.end(), candidate) != taken.end(); ++number) {
    const std::string digits = std::to_string(number);
    candidate = name.substr(0, max_name_size - digits.size()) + digits;
  }
  return candidate;
}

Result<ReplayPlan> plan_replay(const ReplayOptions& options) {
  ReplayPlan plan{.speed = options.speed, .laps = options.laps, .remove_jitter = options.remove_jitter};
  const auto takes = read_takes(options, plan.warnings);
  if (!takes) return takes.error();
  auto cast = cast_takes(*takes);
  if (!cast) return cast.error();
  if (const auto directed = direct(options, *cast); !directed) return directed.error();

  Duration longest{};
  for (const Actor& actor : *cast) {
    place_in_part(actor, options.start, plan.parts);
    longest = std::max(longest, actor.take->summary.last - actor.take->summary.first.value_or(Time{}));
    plan.protocol = actor.entity->protocol;
  }
  plan.length = std::min(longest, options.end.value_or(longest)) - options.start;
  if (!cast->empty() && plan.length < Duration{}) {
    return Error{fmt::format("the start at {:g} s is past the end at {:.1f} s", to_seconds(options.start),
                             to_seconds(plan.length + options.start))};
  }
  plan.names = names_of(*cast);
  return plan;
}

}  // namespace flockwire::tools
