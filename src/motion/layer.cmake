set(uses geo)
set(installed TRUE)
