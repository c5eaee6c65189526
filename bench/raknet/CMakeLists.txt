set(FLOCKWIRE_BENCH_RAKNET_INCLUDE "" CACHE PATH "RakNet 4's Source folder, to measure beside it")
set(FLOCKWIRE_BENCH_RAKNET_LIBRARY "" CACHE FILEPATH "RakNet 4, built as a library")
set(FLOCKWIRE_BENCH_SERIALIZE_INCLUDE "" CACHE PATH "The folder of serialize.h, to measure beside it")

flockwire_benchmark(raknet_codec USES raknet)
flockwire_program(bench_raknet_transport
  SOURCES raknet_transport.cpp throughput.cpp impaired.cpp flockwire_transport.cpp enet_transport.cpp
  USES raknet io NEEDS asio enet fmt threads)

if(FLOCKWIRE_BENCH_RAKNET_LIBRARY)
  target_sources(bench_raknet_transport PRIVATE stock_transport.cpp)
  foreach(target bench_raknet_codec bench_raknet_transport)
    target_include_directories(${target} SYSTEM PRIVATE ${FLOCKWIRE_BENCH_RAKNET_INCLUDE})
    target_link_libraries(${target} PRIVATE ${FLOCKWIRE_BENCH_RAKNET_LIBRARY})
    target_compile_definitions(${target} PRIVATE WITH_STOCK_RAKNET)
  endforeach()
endif()
if(FLOCKWIRE_BENCH_SERIALIZE_INCLUDE)
  target_include_directories(bench_raknet_codec SYSTEM PRIVATE ${FLOCKWIRE_BENCH_SERIALIZE_INCLUDE})
  target_compile_definitions(bench_raknet_codec PRIVATE WITH_SERIALIZE)
  # Its macros narrow.
  target_compile_options(bench_raknet_codec PRIVATE -Wno-conversion)
endif()
