flockwire_test(core USES wire geodesy world)
