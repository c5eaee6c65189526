flockwire_fuzzer(raknet_bitstream USES raknet)
flockwire_fuzzer(raknet_peer USES raknet)
