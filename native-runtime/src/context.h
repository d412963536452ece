// Chooses the target's _Unwind_Context.
#pragma once

#ifdef __ARM_EABI__
#include "cortex-m/context.h"
#else
#include "dwarf/context.h"
#endif
