flockwire_fuzzer(capture_file USES inspect)
flockwire_fuzzer(typed_text USES session)
