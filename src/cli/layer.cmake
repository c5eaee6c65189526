set(uses proxy inspect hub schema)
set(needs cli11)
