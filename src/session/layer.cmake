set(uses native io)
set(needs fmt)
