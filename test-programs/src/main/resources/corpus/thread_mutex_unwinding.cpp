// Unwinding releases a contended mutex, and a throwing call_once leaves the work to another thread.
// except: cortex-m has no threads
#include <cstdio>
#include <mutex>
#include <thread>
std::mutex mutex;
std::once_flag once;
int total, attempts;
void work() {
  try { std::call_once(once, [] { if (++attempts == 1) throw 0; }); } catch (int) {}
  for (int i = 0; i < 20; i++) {
    try {
      std::lock_guard<std::mutex> lock(mutex);
      int seen = total;
      std::this_thread::yield();
      total = seen + 1;
      throw i;
    } catch (int) {}
  }
}
int main() {
  std::thread threads[] = {std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  std::printf("total %d, attempts %d\n", total, attempts);
}
