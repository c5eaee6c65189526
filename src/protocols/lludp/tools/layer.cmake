set(uses tools lludp)
