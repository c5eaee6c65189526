set(uses capture geodesy reliability world)
set(exposes fmt json)
set(former_name inspect)
