#include <flockwire/xpmp2/preferences.hpp>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace flockwire;
  const xpmp2::Preferences preferences = xpmp2::parse_preferences(text_of({data, size}));
  if (!preferences.group.address.is_multicast() || preferences.group.port == 0) std::abort();
  const xpmp2::Sender sender(preferences.sender_options());
  return 0;
}
