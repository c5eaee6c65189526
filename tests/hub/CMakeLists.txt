flockwire_test(hub USES hub)
flockwire_script_test(hub.serve serve_test.py)
flockwire_script_test(hub.flood flood_test.py)
