#pragma once

// Turns a template's names into C++ names that compile beside any common header.

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>

namespace flockwire::schema {

/// `AgentID` becomes `agent_id`, and `OwnerIDs` `owner_ids`.
std::string snake_case(std::string_view name);

/// A keyword, a macro of a common system header, or a namespace that generated code refers to.
bool is_unusable_name(std::string_view name);

/// Gives out the names of one C++ scope.
class NameScope {
 public:
  NameScope(std::initializer_list<std::string> taken) : taken_(taken) {}

  /// `wanted` if it is usable and free; else with `_` added, or `_2`, `_3` and so on.
  std::string claim(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

}  // namespace flockwire::schema
