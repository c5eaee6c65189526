flockwire_test(server USES flightgear_gateway)
flockwire_script_test(server.serve serve_test.py)
flockwire_script_test(server.web_routes web/routes_test.py)
flockwire_script_test(server.web_browser web/browser_test.py)
