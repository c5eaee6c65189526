flockwire_program(example_lludp_echo SOURCES echo.cpp USES lludp io)
flockwire_generate(example_lludp_echo TEMPLATE ${flockwire_SOURCE_DIR}/templates/lludp.msg NAMESPACE sl HEADER sl.hpp)
add_test(NAME example.lludp_echo COMMAND example_lludp_echo)
set_tests_properties(example.lludp_echo PROPERTIES PASS_REGULAR_EXPRESSION "Sandbox says: hello.*logged out" TIMEOUT 60)
