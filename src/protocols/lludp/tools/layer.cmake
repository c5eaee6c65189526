set(uses tools lludp reliability)
