# `flockwire schema generate` as a program of its own, so that a build which generates code needs only this layer.
add_executable(flockwire_generator ${folder}/main.cpp)
add_executable(flockwire::generator ALIAS flockwire_generator)
flockwire_configure_target(flockwire_generator)
target_link_libraries(flockwire_generator PRIVATE flockwire_schema)
set_target_properties(flockwire_generator PROPERTIES
  EXPORT_NAME generator OUTPUT_NAME flockwire-generate RUNTIME_OUTPUT_DIRECTORY ${flockwire_BINARY_DIR}/bin)

include(${flockwire_SOURCE_DIR}/cmake/FlockwireGenerate.cmake)
