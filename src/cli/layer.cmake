set(uses protocols proxy schema)
set(needs cli11)
