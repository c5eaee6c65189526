flockwire_benchmark(flightgear ../support/allocations.cpp USES flightgear_gateway)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  flockwire_program(fg_load SOURCES fg_load.cpp)
endif()
