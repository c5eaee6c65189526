#pragma once

namespace flockwire::io {

/// Lets every other thread go before the calling one and those that it starts, where the system allows that.
void lower_thread_priority();

}  // namespace flockwire::io
