set(uses capture geodesy world flightgear xpmp2 native)
set(needs spdlog toml json threads)
set(exposes fmt)
