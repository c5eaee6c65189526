set(uses geo)
set(needs geographiclib)
set(installed TRUE)
