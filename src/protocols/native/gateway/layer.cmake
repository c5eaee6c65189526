set(uses server session)
