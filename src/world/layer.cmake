set(uses motion)
