set(needs fmt libc)
set(installed TRUE)
