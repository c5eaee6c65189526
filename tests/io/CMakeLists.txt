flockwire_test(io USES capture NEEDS zlib)
