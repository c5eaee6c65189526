set(uses core)
set(exposes glm)
