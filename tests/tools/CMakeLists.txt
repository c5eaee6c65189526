flockwire_test(tools USES protocols proxy NEEDS zlib)
flockwire_script_test(tools.ntp proxy/ntp_test.py)
