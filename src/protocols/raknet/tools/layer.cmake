set(uses tools raknet)
