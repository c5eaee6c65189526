flockwire_fuzzer(xpmp2_lan USES xpmp2_gateway)
flockwire_fuzzer(xpmp2_preferences USES xpmp2)
