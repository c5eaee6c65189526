flockwire_fuzzer(proxy USES proxy)
