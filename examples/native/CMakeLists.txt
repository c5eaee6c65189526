flockwire_program(example_client SOURCES client.cpp USES session)

flockwire_program(example_tag SOURCES tag.cpp USES session NEEDS threads)
flockwire_generate(example_tag TEMPLATE tag.msg)
