# Toolchain for 64-bit Windows with Debian's MinGW.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CXX_FLAGS_INIT "-D_WIN32_WINNT=0x0A00 -DWIN32_LEAN_AND_MEAN -DFMT_HEADER_ONLY")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -s")

# Debian has no Windows builds of our dependencies, but four need only their headers. Those are linked into a folder
# of their own, since the rest of /usr/include is for Linux.
set(FLOCKWIRE_ASIO_INCLUDE_DIR ${CMAKE_BINARY_DIR}/borrowed)
file(MAKE_DIRECTORY ${FLOCKWIRE_ASIO_INCLUDE_DIR})
foreach(name asio asio.hpp CLI fmt glm)
  file(CREATE_LINK /usr/include/${name} ${FLOCKWIRE_ASIO_INCLUDE_DIR}/${name} SYMBOLIC)
endforeach()
foreach(name cli11 fmt glm)
  if(NOT TARGET flockwire_dep::${name})
    add_library(flockwire_dep::${name} INTERFACE IMPORTED GLOBAL)
    set_property(TARGET flockwire_dep::${name} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${FLOCKWIRE_ASIO_INCLUDE_DIR})
  endif()
endforeach()
