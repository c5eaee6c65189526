#include "protocols/lludp/linden_codec.hpp"
#include "support/schema_values.hpp"

#include <linden.hpp>

namespace flockwire::test {
namespace {

template <class M>
void collect_from(const void* message, ValueCollector& collector) {
  M::visit(collector, *static_cast<const M*>(message));
}

}  // namespace

std::vector<schema::AnyValue> values_in(const GeneratedCodec& codec) {
  void (*collect)(const void*, ValueCollector&) = nullptr;
  linden::Messages::select(codec.description->wire_id,
                           [&]<class M>(std::type_identity<M>) { collect = collect_from<M>; });
  ValueCollector collector;
  collect(codec.message, collector);
  return collector.values;
}

}  // namespace flockwire::test
