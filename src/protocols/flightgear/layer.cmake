set(uses wire motion)
set(installed TRUE)
