set(uses core)
set(exposes glm)
set(installed TRUE)
