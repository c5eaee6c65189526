set(uses schema reliability motion)
set(needs fmt)
set(installed TRUE)
