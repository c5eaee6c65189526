flockwire_test(tools USES protocols proxy NEEDS zlib)
