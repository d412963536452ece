// Linked beside a native runtime, so that `explore --signals` has handlers that use it.
// The program never calls them.
#include <cxxabi.h>
#include <exception>

extern "C" [[gnu::noinline]] void stowaway_signal_asks(int) {
  // The libraries declare both functions pure, so a call whose result is unused would be dropped.
  [[maybe_unused]] const std::type_info* volatile type = abi::__cxa_current_exception_type();
  [[maybe_unused]] volatile int uncaught = std::uncaught_exceptions();
}

extern "C" void stowaway_signal_throws(int signal) {
  try {
    throw 0;
  } catch (...) {
    stowaway_signal_asks(signal);
  }
  stowaway_signal_asks(signal);
}
