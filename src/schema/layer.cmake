set(uses wire)
set(needs fmt)
