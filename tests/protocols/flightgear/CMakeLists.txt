flockwire_test(flightgear USES flightgear_gateway proxy NEEDS json)
flockwire_script_test(flightgear.flood gateway/flood_test.py)
# The default million takes minutes under the sanitizers.
set_property(TEST flightgear.flood APPEND PROPERTY ENVIRONMENT FLOCKWIRE_FLOOD=100000)
flockwire_script_test(flightgear.pilot_page gateway/page/browser_test.py)
flockwire_script_test(flightgear.icmp gateway/present/icmp_test.py)
flockwire_script_test(flightgear.present_recording gateway/present/recording_test.py)
