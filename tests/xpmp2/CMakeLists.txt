flockwire_test(xpmp2 USES xpmp2 capture)
