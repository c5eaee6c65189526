flockwire_list_folder(flockwire_cli commands ${folder}/commands)
target_compile_definitions(flockwire_cli PRIVATE FLOCKWIRE_VERSION="${flockwire_VERSION}")

add_executable(flockwire ${folder}/main.cpp)
flockwire_configure_target(flockwire)
target_link_libraries(flockwire PRIVATE flockwire_cli)
set_target_properties(flockwire PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${flockwire_BINARY_DIR})
