flockwire_program(bench_native SOURCES native.cpp scale.cpp USES session NEEDS fmt threads zlib)
target_include_directories(bench_native PRIVATE ${flockwire_SOURCE_DIR}/tests)
