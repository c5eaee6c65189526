set(uses capture geodesy world flightgear xpmp2 native session)
set(needs spdlog toml json threads)
set(exposes fmt)
