set(uses capture proxy geodesy world flightgear xpmp2 lludp raknet native session)
set(exposes fmt json)
