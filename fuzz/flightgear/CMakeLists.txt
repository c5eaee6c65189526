flockwire_fuzzer(flightgear_server USES hub)
flockwire_fuzzer(hub_text USES hub)
