flockwire_test(inspect USES inspect)
