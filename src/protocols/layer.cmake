# Every protocol's gateway and its part in the tools, found by their folders.
set(uses ${layers})
list(FILTER uses INCLUDE REGEX "_(gateway|tools)$")
