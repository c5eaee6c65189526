flockwire_test(hub USES hub)
flockwire_script_test(hub.serve serve_test.py)
flockwire_script_test(hub.flood flood_test.py)
# The default million takes minutes under the sanitizers.
set_property(TEST hub.flood APPEND PROPERTY ENVIRONMENT FLOCKWIRE_FLOOD=100000)
