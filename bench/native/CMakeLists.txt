flockwire_program(bench_native SOURCES native.cpp characters.cpp rivals.cpp scale.cpp USES session xpmp2 NEEDS fmt threads zlib)
target_include_directories(bench_native PRIVATE ${flockwire_SOURCE_DIR}/tests)
