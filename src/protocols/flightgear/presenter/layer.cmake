set(uses flightgear)
