#include "io/thread_priority.hpp"

#ifdef __linux__
#include <sys/resource.h>
#endif

namespace flockwire::io {

void lower_thread_priority() {
#ifdef __linux__
  // Elsewhere this call would lower the whole process.
  setpriority(PRIO_PROCESS, 0, 19);
#endif
}

}  // namespace flockwire::io
