set(uses server presenter)
set(needs json)
