// Chooses the target's Registers, Slot and FrameDescription.
#pragma once

#if defined(__linux__) && defined(__x86_64__) && defined(__LP64__)
#include "x86-64/registers.h"
#elif defined(__linux__) && defined(__AARCH64EL__) && defined(__LP64__)
#include "arm64/registers.h"
#elif __ARM_ARCH_PROFILE == 'M' && defined(__ARMEL__)
#include "cortex-m/registers.h"
#else
#error "This runtime is for x86-64 Linux, ARM64 Linux and Cortex-M. For the last, give -mcpu."
#endif
