set(uses capture geodesy world)
set(needs boost nats crypto sodium spdlog toml json threads)
set(exposes fmt)
set(former_name hub)
