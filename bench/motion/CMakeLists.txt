flockwire_benchmark(motion ../support/allocations.cpp USES motion)
