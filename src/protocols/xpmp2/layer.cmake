set(uses wire geodesy world)
set(needs fmt)
set(installed TRUE)
