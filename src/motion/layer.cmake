set(uses geo)
