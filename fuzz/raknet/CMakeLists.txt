flockwire_fuzzer(raknet_bitstream USES raknet schema)
flockwire_generate(fuzz_raknet_bitstream TEMPLATE ${flockwire_SOURCE_DIR}/tests/data/schema/game.msg)
flockwire_fuzzer(raknet_peer USES raknet)
