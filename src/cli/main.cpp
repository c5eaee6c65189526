#include "cli/command.hpp"
#include "io/console.hpp"

#include <exception>

int main(int argc, char** argv) {
  try {
    return flockwire::cli::run(flockwire::cli::make_program(), argc, argv);
  } catch (const std::exception& error) {
    flockwire::io::tell("flockwire: {}\n", error.what());
    return 1;
  }
}
