flockwire_generate(flockwire_lludp TEMPLATE ${flockwire_SOURCE_DIR}/templates/lludp.msg
  NAMESPACE flockwire::lludp::builtin HEADER lludp_builtin.hpp)
