#include <exception>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <typeinfo>
#define NOINLINE __attribute__((noinline))
// Support code is not what is tested, and g++ compiles it faster when it does not optimise it.
#ifdef __clang__
#define SUPPORT NOINLINE
#else
#define SUPPORT __attribute__((noinline, optimize("O0")))
#endif
extern "C" std::type_info* current_type() noexcept asm("__cxa_current_exception_type");

// Each thread has its own output and counters, so that no schedule changes what is printed.
struct Context {
  FILE* out;
  unsigned counter;
  std::exception_ptr kept[slots], escaped;
  void (*body)();
  char* text;
  size_t length;
};
thread_local Context* context;
unsigned turn;

SUPPORT void note(const char* what, int value) noexcept { fprintf(context->out, "%s %d\n", what, value); }
SUPPORT void caught(int label, int clause, int value) noexcept {
  fprintf(context->out, "try %d, clause %d caught %d\n", label, clause, value);
}
SUPPORT void probe(int label) noexcept {
  fprintf(context->out, "probe %d: uncaught %d, current %s\n", label, std::uncaught_exceptions(),
          current_type() ? current_type()->name() : "none");
}
SUPPORT bool another_turn() noexcept { return turn < 4; }
// Each label sits out one turn. No other statement has a say in which, so shrinking changes nothing.
SUPPORT bool likely(unsigned label) noexcept { return label * 2654435761u >> 30 != turn; }
SUPPORT void keep(int slot) noexcept { context->kept[slot] = std::current_exception(); }
SUPPORT void rethrow_kept(int slot) {
  if (context->kept[slot]) std::rethrow_exception(context->kept[slot]);
  throw -slot;
}

SUPPORT unsigned long next_integer() noexcept { return ++context->counter; }
SUPPORT double next_double() noexcept { return ++context->counter + 0.5; }
#define DEFINE_SHOW(name, type, format) \
  SUPPORT void name(int label, int count, ...) noexcept { \
    va_list values; \
    va_start(values, count); \
    fprintf(context->out, "call %d kept", label); \
    while (count--) fprintf(context->out, format, va_arg(values, type)); \
    fputc('\n', context->out); \
    va_end(values); \
  }
DEFINE_SHOW(show_integers, unsigned long, " %lu")
DEFINE_SHOW(show_doubles, double, " %.1f")

// Every class has one, so the output says which subobject of which exception was reached.
struct Tag {
  int id;
  SUPPORT Tag(int type) noexcept : id(++context->counter * 10 + type) {}
  SUPPORT Tag(const Tag& other) noexcept : id(-other.id) { note("copy", other.id); }
  SUPPORT ~Tag() { note("destroy", id); }
};

template <void (*cleanup)()> struct Guard {
  ~Guard() { try { cleanup(); } catch (...) { probe(0); } }
};

SUPPORT void* run(void* own) {
  context = static_cast<Context*>(own);
  try { context->body(); } catch (...) { context->escaped = std::current_exception(); }
  for (std::exception_ptr& pointer : context->kept) pointer = nullptr;
  return nullptr;
}

// The threads share the parent's kept exceptions, which the parent keeps alive meanwhile.
SUPPORT inline void in_threads(void (*first)(), void (*second)()) {
  Context children[2] = {*context, *context};
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) {
    children[i].body = i ? second : first;
    children[i].out = open_memstream(&children[i].text, &children[i].length);
    pthread_create(&threads[i], nullptr, run, &children[i]);
  }
  for (int i = 0; i < 2; i++) {
    pthread_join(threads[i], nullptr);
    fclose(children[i].out);
    fprintf(context->out, "thread {\n%s}\n", children[i].text);
  }
  if (children[0].escaped) std::rethrow_exception(children[0].escaped);
}

SUPPORT void run_program(void (*program)()) {
  turn = 0;
  Context own{stdout};
  own.body = program;
  run(&own);
  own.escaped = nullptr;
  probe(0);
}
