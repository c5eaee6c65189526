add_library(game_messages INTERFACE)
flockwire_generate(game_messages TEMPLATE ../data/schema/game.msg)

flockwire_test(base USES wire geodesy reliability schema io)
target_link_libraries(base_test PRIVATE game_messages)
flockwire_script_test(base.schema_command schema/command_test.py)
