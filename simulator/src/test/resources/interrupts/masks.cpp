// Masks nest, lose nothing, are released by unwinding, and let non-raising work through.
#include <signal.h>
#include <stowaway.h>

#include <cstdio>
#include <new>

using namespace stowaway;

struct Stop { long id; };
void stop(void* id) { throw Stop{reinterpret_cast<long>(id)}; }
void say(void* text) { std::puts(static_cast<const char*>(text)); }
void interrupt_self(long id) { interrupt(this_thread(), stop, reinterpret_cast<void*>(id)); }
void* volatile sink;

[[gnu::noinline]] void attempt(const char* name, void (*body)()) {
  try {
    body();
    std::printf("%s: done\n", name);
  } catch (const Stop& stopped) {
    std::printf("%s: stopped by %ld\n", name, stopped.id);
  }
}

struct PollsInDestructor {
  ~PollsInDestructor() noexcept(false) {
    poll();
    std::puts("the cleanup ran to its end");
  }
};

struct alignas(64) Wide { char bytes[64]; };

int main() {
  attempt("nested", [] {
    Mask outer;
    {
      Mask inner;
      interrupt_self(1);
      interrupt_self(2);
      post(say, const_cast<char*>("a pending call runs inside"));
      poll();
    }
    poll();
    std::puts("still masked");
  });
  attempt("second", poll);
  attempt("quiet", poll);

  attempt("unwound", [] {
    Mask mask;
    PollsInDestructor cleanup;
    interrupt_self(4);
    throw Stop{3};
  });
  attempt("after the handler", poll);

  attempt("cleanup", [] {
    PollsInDestructor cleanup;
    interrupt_self(6);
    throw Stop{5};
  });
  attempt("nothrow new", [] { std::puts((sink = new (std::nothrow) int) ? "allocated" : "null"); });
  attempt("new", [] { sink = new int; });
  attempt("aligned array", [] { interrupt_self(7); sink = new Wide[2]; });
  attempt("new goes on", [] {
    post(say, const_cast<char*>("a pending call runs in new"));
    sink = new Wide;
    std::printf("misaligned by %d\n", static_cast<int>(reinterpret_cast<long>(sink) % 64));
  });

  on_signal(SIGUSR1, raising, stop, reinterpret_cast<void*>(8));
  on_signal(SIGUSR2, non_raising, say, const_cast<char*>("the non-raising handler overtakes"));
  attempt("signals", [] {
    Mask mask;
    raise(SIGUSR1);
    raise(SIGUSR2);
    poll();
  });
  attempt("non-preemptible", [] {
    Mask mask;
    {
      NonPreemptibleMask pinned;
      Mask weaker;
      raise(SIGUSR2);
      poll();
      std::puts("nothing has run");
    }
    std::puts("back in the mask");
  });
  attempt("collections merge", [] {
    schedule_collection(say, const_cast<char*>("collected"));
    schedule_collection(say, const_cast<char*>("collected"));
    poll();
  });
  std::printf("refused: %d %d\n", interrupt(9, stop), on_signal(SIGKILL, raising, stop));
}
