set(uses wire motion)
