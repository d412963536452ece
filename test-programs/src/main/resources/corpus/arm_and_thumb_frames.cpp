// An exception passes frames of ARM and of Thumb code in turn. Each landing pad must be entered in
// its own instruction set, and each displaced return address must keep its Thumb bit.
// isa: arm
#include <cstdio>
#define ARM __attribute__((noinline, target("arm")))
#define THUMB __attribute__((noinline, target("thumb")))
struct Guard { const char* name; ~Guard() { std::printf("cleanup in %s\n", name); } };
ARM void thrower() { Guard guard{"arm"}; throw 1; }
THUMB void passer() { Guard guard{"thumb"}; thrower(); }
ARM void arm_catcher() { try { passer(); } catch (int) { std::puts("caught in arm"); } }
THUMB void thumb_catcher() { try { arm_catcher(); thrower(); } catch (int) { std::puts("caught in thumb"); } }
ARM int main() { thumb_catcher(); std::puts("done"); }
