set(uses capture geodesy world flightgear xpmp2 native session)
set(needs httplib spdlog toml json threads)
set(exposes fmt)
