flockwire_benchmark(motion USES motion)
