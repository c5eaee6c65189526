# Measured on the test vectors, which need Linden's template.
if(TARGET linden_codec)
  flockwire_benchmark(lludp ../support/allocations.cpp USES lludp)
  target_link_libraries(bench_lludp PRIVATE linden_codec)
endif()
