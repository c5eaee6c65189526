flockwire_program(xpmp2_circuit SOURCES circuit.cpp USES xpmp2 io)
