// Futures carry exceptions between threads: from async, from a promise, and from a broken promise.
// except: cortex-m has no threads
#include <cstdio>
#include <future>
#include <stdexcept>
void await(std::future<int> future) {
  try { std::printf("value %d\n", future.get()); }
  catch (const std::future_error& error) { std::printf("broken %d\n", error.code() == std::future_errc::broken_promise); }
  catch (const std::exception& error) { std::puts(error.what()); }
}
int half(int number) { if (number % 2) throw std::domain_error("odd"); return number / 2; }
int main() {
  await(std::async(std::launch::async, half, 8));
  await(std::async(std::launch::async, half, 7));
  std::promise<int> promise;
  promise.set_exception(std::make_exception_ptr(std::runtime_error("refused")));
  await(promise.get_future());
  std::future<int> orphan = std::promise<int>().get_future();
  await(std::move(orphan));
}
