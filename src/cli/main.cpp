#include "cli/command.hpp"

#include <cstdio>
#include <exception>

int main(int argc, char** argv) {
  try {
    return flockwire::cli::run(flockwire::cli::make_program(), argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "flockwire: %s\n", error.what());
    return 1;
  }
}
