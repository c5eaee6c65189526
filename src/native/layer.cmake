set(uses reliability schema wire world)
set(needs fmt sodium)
