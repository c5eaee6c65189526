flockwire_script_test(web.routes routes_test.py)
flockwire_script_test(web.browser browser_test.py)
