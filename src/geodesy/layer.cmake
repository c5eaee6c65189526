set(uses geo)
set(needs geographiclib)
