#include "base/schema/generator.hpp"

#include <cstdio>

int main(int argc, char** argv) {
  if (argc < 3 || argc > 4) {
    std::fputs("usage: flockwire-generate TEMPLATE HEADER [NAMESPACE]\n", stderr);
    return 2;
  }
  const auto done = flockwire::schema::generate_file(argv[1], argv[2], argc == 4 ? argv[3] : "");
  if (!done) std::fprintf(stderr, "%s\n", done.error().message.c_str());
  return done ? 0 : 1;
}
