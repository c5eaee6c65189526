#pragma once

#include <flockwire/xpmp2/receiver.hpp>

#include <span>

namespace flockwire::xpmp2 {

/// By the stock receiver's rules. `senders` are in the order first heard.
Settings merge_settings(std::span<const RemoteSender* const> senders);

}  // namespace flockwire::xpmp2
