set(uses wire reliability motion)
set(needs fmt sodium)
set(installed TRUE)
