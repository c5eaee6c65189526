flockwire_benchmark(xpmp2 USES xpmp2 io)
