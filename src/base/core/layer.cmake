set(needs fmt)
set(installed TRUE)
