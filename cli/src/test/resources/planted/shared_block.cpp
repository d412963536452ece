// Fault: every thread gets the same block.
struct Globals { void* caught; unsigned uncaught; void* propagating; };
static Globals everyone;
extern "C" void* __cxa_get_globals() noexcept { return &everyone; }
extern "C" void* __cxa_get_globals_fast() noexcept { return &everyone; }
