flockwire_test(native USES session NEEDS threads zlib)
flockwire_generate(native_test TEMPLATE ../data/schema/game.msg)

flockwire_program(native_c_test SOURCES c_client_test.c c_client_host.cpp USES session NEEDS threads)
set_target_properties(native_c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_test(NAME native.c_client COMMAND native_c_test)

flockwire_script_test(native.hub hub_test.py $<TARGET_FILE:example_client>)
flockwire_script_test(native.lan lan_test.py $<TARGET_FILE:example_client>)
add_test(NAME native.example_tag COMMAND example_tag)
