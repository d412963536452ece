// The runtime's assembly for the target.
#if defined(__x86_64__)
#include "x86-64/entry.S"
#elif defined(__aarch64__)
#include "arm64/entry.S"
#else
#include "cortex-m/entry.S"
#endif
