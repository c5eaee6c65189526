cmake_minimum_required(VERSION 3.24)
project(flockwire VERSION 0.1.0 DESCRIPTION "Keeps moving things in sync over UDP" LANGUAGES C CXX)

set(FLOCKWIRE_LAYERS "" CACHE STRING "Layers to build, with those they depend on; empty builds all, and the program")
option(FLOCKWIRE_TESTS "Build the tests, benchmarks and examples" OFF)
option(FLOCKWIRE_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(FLOCKWIRE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
set(FLOCKWIRE_SANITIZE "" CACHE STRING "Value for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# A layer may use only layers that stand before it here.
flockwire_add_layers(core wire geo geodesy reliability schema motion world flightgear xpmp2 lludp raknet native
                     io session proxy capture inspect hub cli)

if(FLOCKWIRE_TESTS OR FLOCKWIRE_FUZZERS)
  enable_testing()
  include(cmake/Checks.cmake)
endif()
if(FLOCKWIRE_TESTS)
  flockwire_add_folders(tests)
  flockwire_add_folders(bench)
  flockwire_add_folders(examples)
endif()
if(FLOCKWIRE_FUZZERS)
  flockwire_add_folders(fuzz)
endif()
