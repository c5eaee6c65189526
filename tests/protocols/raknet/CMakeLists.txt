flockwire_test(raknet USES raknet io capture schema NEEDS json)
flockwire_generate(raknet_test TEMPLATE ../../data/schema/game.msg)

flockwire_script_test(raknet.decode decode_test.py)

# For tests/live/raknet_native.py and raknet_go.py.
flockwire_program(raknet_live_peer SOURCES ../../live/raknet_peer.cpp USES raknet io)
