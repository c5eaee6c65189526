# flockwire_generate(<target> TEMPLATE <file> [NAMESPACE <name>] [HEADER <name.hpp>])
#
# Makes C++ structs from a message template whenever it changes, and lets <target> include them as <name.hpp>.
# NAMESPACE and HEADER default to the template's file name. To share one header among several targets, name an
# INTERFACE library and link to that. When cross-compiling, set FLOCKWIRE_GENERATOR to a flockwire-generate that
# runs on the build machine.
function(flockwire_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TEMPLATE;NAMESPACE;HEADER" "")
  if(NOT arg_TEMPLATE OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Usage: flockwire_generate(<target> TEMPLATE <file> [NAMESPACE <name>] [HEADER <name.hpp>])")
  endif()
  get_filename_component(template "${arg_TEMPLATE}" ABSOLUTE)
  if(NOT arg_HEADER)
    get_filename_component(stem "${template}" NAME_WLE)
    set(arg_HEADER "${stem}.hpp")
  endif()
  set(generator flockwire::generator)
  if(FLOCKWIRE_GENERATOR)
    set(generator "${FLOCKWIRE_GENERATOR}")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_generated")
  set(header "${folder}/${arg_HEADER}")
  add_custom_command(OUTPUT "${header}"
    COMMAND "${generator}" "${template}" "${header}" ${arg_NAMESPACE}
    DEPENDS "${template}" "${generator}"
    COMMENT "Generating ${arg_HEADER}" VERBATIM)
  string(MAKE_C_IDENTIFIER "${target}_${arg_HEADER}" step)
  add_custom_target(${step} DEPENDS "${header}")
  add_dependencies(${target} ${step})
  if(TARGET generated_sources)
    add_dependencies(generated_sources ${step})
  endif()

  # Properties, because target_link_libraries would force its keyword signature on the caller.
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INCLUDE_DIRECTORIES "${folder}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES flockwire::schema)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${folder}>")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES flockwire::schema)
endfunction()
