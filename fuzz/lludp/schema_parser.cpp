// Any text is refused with a position, or gives a template that survives its canonical form, the generator and the
// reader.

#include "base/schema/generator.hpp"

#include <flockwire/schema/diff.hpp>
#include <flockwire/schema/reader.hpp>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace flockwire;
  const ByteView input(data, size);
  const auto parsed = schema::Template::parse(text_of(input), "f");
  if (!parsed) {
    if (!parsed.error().message.starts_with("f:")) std::abort();
    return 0;
  }
  const auto again = schema::Template::parse(parsed->canonical_text());
  if (!again || diff(*again, *parsed).verdict != schema::Verdict::same || !generate_header(*parsed, "f")) std::abort();
  schema::Reader reader;
  for (const schema::Message& message : parsed->messages()) {
    if (parsed->find_wire_id(message.wire_id) != &message) std::abort();
    if (!reader.read(message, input)) continue;
    for (const schema::Block& block : message.blocks) {
      for (const schema::Variable& variable : block.variables) {
        if (reader.find(block.name, variable.name).has_value() != (reader.count(block.name) > 0)) std::abort();
      }
    }
  }
  return 0;
}
