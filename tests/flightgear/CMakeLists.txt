flockwire_test(flightgear USES flightgear capture NEEDS json)
