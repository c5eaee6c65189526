set(uses capture geodesy world)
set(exposes fmt json)
set(former_name inspect)
