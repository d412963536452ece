// A signal that was blocked arrives in a destructor during unwinding. Its handler sees the flight,
// and throws and catches an exception of its own.
// except: cortex-m has no signals
#include <csignal>
#include <cstdio>
#include <exception>
sigset_t user_signal;
void on_signal(int) {
  try { throw 2; } catch (int value) { std::printf("signal caught %d, uncaught %d\n", value, std::uncaught_exceptions()); }
}
struct Blocked {
  Blocked() { sigprocmask(SIG_BLOCK, &user_signal, nullptr); }
  ~Blocked() { std::puts("unblocking"); sigprocmask(SIG_UNBLOCK, &user_signal, nullptr); }
};
int main() {
  sigemptyset(&user_signal);
  sigaddset(&user_signal, SIGUSR1);
  std::signal(SIGUSR1, on_signal);
  try { Blocked blocked; std::raise(SIGUSR1); throw 1; } catch (int value) { std::printf("main caught %d\n", value); }
}
