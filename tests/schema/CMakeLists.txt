add_library(game_messages INTERFACE)
flockwire_generate(game_messages TEMPLATE ../data/schema/game.msg)

flockwire_test(schema USES schema)
target_link_libraries(schema_test PRIVATE game_messages)
flockwire_script_test(schema.command command_test.py)
