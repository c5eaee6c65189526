flockwire_program(flightgear_pilot SOURCES pilot.cpp USES flightgear geodesy io)
