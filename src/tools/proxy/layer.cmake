set(uses presenter io)
set(needs fmt)
