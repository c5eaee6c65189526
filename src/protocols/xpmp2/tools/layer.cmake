set(uses tools xpmp2)
