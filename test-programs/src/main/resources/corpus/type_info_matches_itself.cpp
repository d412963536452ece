// A tracing library catches a marker type whose type_info has a matching function of its own.
// libstdc++ calls it in the search phase, with the stack still whole, and lets it choose.
// library: libstdc++
#include <cstdio>
#include <exception>
#include <typeinfo>
struct Marker { virtual ~Marker(); };  // Never defined, so the compiler leaves the type_info to us.
int live_frames, seen_frames = -1, seen_uncaught = -1;
struct Hook : std::type_info {
  Hook() : type_info("6Marker") {}
  bool __do_catch(const std::type_info* thrown, void**, unsigned) const override {
    if (seen_frames < 0) { seen_frames = live_frames; seen_uncaught = std::uncaught_exceptions(); }
    return *thrown == typeid(long);
  }
};
Hook marker_type asm("_ZTI6Marker");
struct Frame { Frame() { live_frames++; } ~Frame() { live_frames--; } };
template <class T>
__attribute__((noinline)) void descend(int levels, T value) {
  Frame frame;
  if (levels == 1) throw value;
  descend(levels - 1, value);
}
template <class T>
__attribute__((noinline)) void traced(T value) {
  Frame frame;
  try { descend(4, value); } catch (Marker& marker) {
    std::printf("the hook took %ld\n", *reinterpret_cast<long*>(&marker));
  }
}
int main() {
  try { traced(9); } catch (int value) {
    std::printf("caught %d; the hook saw %d frames and %d in flight\n", value, seen_frames, seen_uncaught);
  }
  traced(7L);
  std::printf("%d frames, current %d\n", live_frames, bool(std::current_exception()));
}
