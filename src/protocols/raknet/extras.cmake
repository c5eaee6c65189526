# BitStream's lossy forms match RakNet bit for bit only if each operation is rounded by itself.
if(NOT MSVC)
  target_compile_options(flockwire_raknet PRIVATE -ffp-contract=off)
endif()
