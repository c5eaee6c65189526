flockwire_test(world USES world)
