set(uses capture geodesy world)
set(needs httplib spdlog toml json threads)
set(exposes fmt)
set(former_name hub)
