set(uses reliability schema wire world)
set(needs fmt sodium)
set(installed TRUE)
