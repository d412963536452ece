// Words, atomic updates and fatal errors.
#pragma once

#include <cstddef>
#include <cstdint>

#define STOWAWAY_EXPORT __attribute__((visibility("default")))
#define STOWAWAY_HIDDEN __attribute__((visibility("hidden")))

// Firmware is built with -Os. This marks the small functions that every frame of a throw runs.
#define STOWAWAY_INLINE [[gnu::always_inline]] inline

namespace stowaway {

using Word = std::uintptr_t;
constexpr unsigned word_bits = 8 * sizeof(Word);

template <class T>
Word address_of(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

template <class T = Word>
T* pointer_to(Word address) {
  return reinterpret_cast<T*>(address);
}

// Reads from an address of any alignment.
template <class T = Word>
STOWAWAY_INLINE T load(Word address) {
  T value;
  __builtin_memcpy(&value, pointer_to<void>(address), sizeof value);
  return value;
}

constexpr Word field(Word value, unsigned lowest_bit, unsigned width) {
  return (value >> lowest_bit) & ((Word{1} << width) - 1);
}

constexpr Word sign_extend(Word value, unsigned width) {
  return static_cast<std::intptr_t>(value << (word_bits - width)) >> (word_bits - width);
}

template <class T>
STOWAWAY_INLINE T load_relaxed(const T& shared) {
  T value;
  __atomic_load(&shared, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
STOWAWAY_INLINE void store_relaxed(T& shared, T value) {
  __atomic_store(&shared, &value, __ATOMIC_RELAXED);
}

// Keeps the compiler from reordering what a signal handler or an interrupt may read.
STOWAWAY_INLINE void signal_fence() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

#ifdef __ARM_ARCH_6M__
// ARMv6-M has no exclusive accesses, so interrupts wait for these few instructions.
template <class T>
bool compare_exchange(T& shared, T& expected, T desired) {
  Word primask = 0;
  asm volatile("mrs %0, primask; cpsid i" : "=r"(primask) : : "memory");
  const T found = shared;
  const bool same = found == expected;
  if (same) shared = desired;
  asm volatile("msr primask, %0" : : "r"(primask) : "memory");
  expected = found;
  return same;
}

template <class T>
T add_fetch(T& shared, T amount) {
  T old = load_relaxed(shared);
  while (!compare_exchange(shared, old, old + amount)) {}
  return old + amount;
}
#else
template <class T>
bool compare_exchange(T& shared, T& expected, T desired) {
  return __atomic_compare_exchange_n(&shared, &expected, desired, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_RELAXED);
}

template <class T>
T add_fetch(T& shared, T amount) {
  return __atomic_add_fetch(&shared, amount, __ATOMIC_ACQ_REL);
}
#endif

// Writes a line to standard error, and calls std::terminate.
[[noreturn, gnu::cold]] void fatal(const char* message) noexcept;

}  // namespace stowaway
