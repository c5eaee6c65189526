set(uses server flightgear)
