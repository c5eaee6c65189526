set(uses inspect hub schema)
set(needs cli11)
