// The runtime is one translation unit, so that a throw is inlined across its files, and so that the
// linker takes all of it or none.
#include "allocation.cpp"
#include "catching.cpp"
#include "exception_ptr.cpp"
#include "globals_block.cpp"
#include "personality.cpp"
#include "queries.cpp"
#include "reading.cpp"
#include "record.cpp"
#include "support.cpp"
#include "termination.cpp"
#include "throwing.cpp"
#include "two_phase_unwind.cpp"
#include "unwind_abi.cpp"
#include "walk.cpp"

#ifdef __ARM_EABI__
#include "cortex-m/context.cpp"
#include "cortex-m/decoder.cpp"
#include "cortex-m/index_table.cpp"
#include "cortex-m/opaque_frame.cpp"
#include "cortex-m/unwind_instructions.cpp"
#else
#include "dwarf/context.cpp"
#include "dwarf/expression.cpp"
#include "dwarf/frame_description.cpp"
#include "dwarf/kernel.cpp"
#include "dwarf/libgcc.cpp"
#include "dwarf/opaque_frame.cpp"
#include "dwarf/unwind_row.cpp"
#endif

#if defined(__x86_64__)
#include "x86-64/decoder.cpp"
#include "x86-64/signal_frame.cpp"
#elif defined(__aarch64__)
#include "arm64/decoder.cpp"
#include "arm64/signal_frame.cpp"
#endif
