// A C++20 coroutine cannot suspend inside a handler, so its exceptions stay on the resumer's stack.
// One is resumed from a handler and throws. Its promise keeps the exception for the resumer.
// flags: -std=c++20
#include <coroutine>
#include <cstdio>
#include <exception>
struct Task {
  struct promise_type {
    std::exception_ptr failure;
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::puts("promise keeps it"); failure = std::current_exception(); }
  };
  std::coroutine_handle<promise_type> handle;
};
struct Guard { ~Guard() { std::printf("cleanup, uncaught %d\n", std::uncaught_exceptions()); } };
Task work() {
  Guard guard;
  co_await std::suspend_always();
  try { throw; } catch (int value) { std::printf("resumer is handling %d\n", value); }
  throw 2;
}
int main() {
  Task task = work();
  try { throw 1; } catch (int) { task.handle.resume(); }
  try { std::rethrow_exception(task.handle.promise().failure); }
  catch (int value) { std::printf("caught %d\n", value); }
  task.handle.destroy();
}
