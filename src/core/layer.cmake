set(needs fmt)
