set(uses tools presenter)
