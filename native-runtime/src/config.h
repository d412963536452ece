// What a user can set with -D. The assembler reads this file too.
#pragma once

#ifdef __linux__
#define BY_PLATFORM(on_linux, on_cortex_m) on_linux
#else
#define BY_PLATFORM(on_linux, on_cortex_m) on_cortex_m
#endif

// One record is in use for each exception in flight, and for each handler that has not ended.
#ifndef STOWAWAY_RECORDS
#define STOWAWAY_RECORDS BY_PLATFORM(4096, 16)
#endif

// The pool of exception objects. Each takes its size plus a header of 128 bytes, in whole blocks.
#ifndef STOWAWAY_POOL_BYTES
#define STOWAWAY_POOL_BYTES BY_PLATFORM(262144, 2048)
#endif

// An object in the pool can take as many blocks as a word has bits.
#ifndef STOWAWAY_BLOCK_BYTES
#define STOWAWAY_BLOCK_BYTES 64
#endif

// Whether malloc serves what the pool cannot. newlib's is not safe under preemption by default.
#ifndef STOWAWAY_HEAP
#define STOWAWAY_HEAP BY_PLATFORM(1, 0)
#endif

// How many stacks can have a block of __cxa_get_globals.
#ifndef STOWAWAY_GLOBALS_BLOCKS
#define STOWAWAY_GLOBALS_BLOCKS BY_PLATFORM(65536, 8)
#endif

// Not a setting: the size of a Record, by which the stubs find theirs.
#define STOWAWAY_RECORD_BYTES BY_PLATFORM(64, 76)
