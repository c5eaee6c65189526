set(uses motion)
set(installed TRUE)
