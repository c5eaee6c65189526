flockwire_fuzzer(capture_file USES protocols)
flockwire_fuzzer(typed_text USES session)
