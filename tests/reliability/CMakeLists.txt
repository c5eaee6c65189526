flockwire_test(reliability USES reliability wire io)
