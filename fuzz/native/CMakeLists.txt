flockwire_fuzzer(native USES native)
target_include_directories(fuzz_native PRIVATE ${flockwire_SOURCE_DIR}/tests)
flockwire_generate(fuzz_native TEMPLATE ${flockwire_SOURCE_DIR}/tests/data/schema/game.msg)
