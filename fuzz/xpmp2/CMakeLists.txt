flockwire_fuzzer(xpmp2_lan USES xpmp2)
flockwire_fuzzer(xpmp2_preferences USES xpmp2)
