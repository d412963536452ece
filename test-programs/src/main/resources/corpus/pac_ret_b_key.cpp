// Return addresses signed with the B key, which the CIE announces with the augmentation "B".
// The last handler ends in a tail call, after the epilogue has authenticated the slot.
// flags: -O2 -mbranch-protection=pac-ret+leaf+b-key
// isa: arm64
#include <cstdio>
struct Guard { ~Guard() { std::puts("cleanup"); } };
__attribute__((noinline)) void fail() { Guard guard; throw 1; }
__attribute__((noinline)) void relay() { try { fail(); } catch (int) { std::puts("relay"); throw; } }
__attribute__((noinline)) void swallow() { try { relay(); } catch (...) { std::puts("caught"); } }
int main() { swallow(); std::puts("back in main"); }
