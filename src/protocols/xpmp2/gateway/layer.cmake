set(uses server xpmp2)
