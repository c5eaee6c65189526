flockwire_test(proxy USES proxy NEEDS fmt)
