flockwire_test(schema USES schema)
flockwire_generate(schema_test TEMPLATE ../data/schema/game.msg)
