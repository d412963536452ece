// What a user can set with -D. The assembler reads this file too.
#pragma once

// One record is in use for each exception in flight, and for each handler that has not ended.
#ifndef STOWAWAY_RECORDS
#ifdef __linux__
#define STOWAWAY_RECORDS 4096
#else
#define STOWAWAY_RECORDS 16
#endif
#endif

// The pool of exception objects. Each takes its size plus a header of 128 bytes, in whole blocks.
#ifndef STOWAWAY_POOL_BYTES
#ifdef __linux__
#define STOWAWAY_POOL_BYTES 262144
#else
#define STOWAWAY_POOL_BYTES 2048
#endif
#endif

// An object in the pool can take as many blocks as a word has bits.
#ifndef STOWAWAY_BLOCK_BYTES
#define STOWAWAY_BLOCK_BYTES 64
#endif

// Whether malloc serves what the pool cannot. newlib's is not safe under preemption by default.
#ifndef STOWAWAY_HEAP
#ifdef __linux__
#define STOWAWAY_HEAP 1
#else
#define STOWAWAY_HEAP 0
#endif
#endif

// How many stacks can have a block of __cxa_get_globals.
#ifndef STOWAWAY_GLOBALS_BLOCKS
#ifdef __linux__
#define STOWAWAY_GLOBALS_BLOCKS 65536
#else
#define STOWAWAY_GLOBALS_BLOCKS 8
#endif
#endif

// Not a setting: the size of a Record, by which the stubs find theirs.
#ifdef __linux__
#define STOWAWAY_RECORD_BYTES 64
#else
#define STOWAWAY_RECORD_BYTES 76
#endif
