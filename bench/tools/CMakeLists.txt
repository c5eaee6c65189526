flockwire_benchmark(json_line USES tools)
