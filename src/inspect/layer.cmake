set(uses capture geodesy world flightgear xpmp2 lludp raknet native)
set(exposes fmt json)
