# Someone else's project, which uses two layers: from an installed flockwire, or from the git URL in REPOSITORY.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  set(FLOCKWIRE_LAYERS flightgear schema)
  FetchContent_Declare(flockwire GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(flockwire)
else()
  find_package(flockwire 0.1 REQUIRED COMPONENTS flightgear schema)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE flockwire::flightgear)
flockwire_generate(consumer TEMPLATE greeting.msg)
