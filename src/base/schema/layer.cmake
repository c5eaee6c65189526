set(uses wire)
set(needs fmt)
set(installed TRUE)
