# Recorded native entities are replayed as FlightGear pilots.
set(uses tools session flightgear)
