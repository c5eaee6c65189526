set(uses core)
