flockwire_test(flightgear USES flightgear_gateway NEEDS json)
flockwire_script_test(flightgear.flood gateway/flood_test.py)
# The default million takes minutes under the sanitizers.
set_property(TEST flightgear.flood APPEND PROPERTY ENVIRONMENT FLOCKWIRE_FLOOD=100000)
