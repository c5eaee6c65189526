set(uses flightgear io)
set(needs fmt)
