set(uses core)
set(installed TRUE)
