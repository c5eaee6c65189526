flockwire_test(xpmp2 USES xpmp2_gateway)
flockwire_script_test(xpmp2.captures captures_test.py)
flockwire_script_test(xpmp2.multicast multicast_test.py)
