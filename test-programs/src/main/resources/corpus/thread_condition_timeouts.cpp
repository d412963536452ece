// Inside a handler, a wait times out, a sleep passes, and a detached thread hands over an exception.
// except: cortex-m has no threads
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <exception>
#include <mutex>
#include <thread>
using namespace std::chrono;
std::mutex mutex;
std::condition_variable changed;
std::exception_ptr delivered;
bool ready() { return bool(delivered); }
void deliver() {
  std::lock_guard<std::mutex> lock(mutex);
  try { throw 2; } catch (...) { delivered = std::current_exception(); }
  changed.notify_one();
}
int main() {
  try { throw 1; } catch (...) {
    std::unique_lock<std::mutex> lock(mutex);
    auto start = steady_clock::now();
    std::printf("ready %d\n", changed.wait_for(lock, milliseconds(10), ready));
    std::this_thread::sleep_for(milliseconds(10));
    std::printf("20 ms passed %d\n", steady_clock::now() - start >= milliseconds(20));
    std::thread(deliver).detach();
    changed.wait(lock, ready);
    try { std::rethrow_exception(delivered); } catch (int value) { std::printf("delivered %d\n", value); }
    try { throw; } catch (int value) { std::printf("own %d\n", value); }
  }
}
