// throw_with_nested chains three exceptions. Ending the last handler releases the whole chain.
#include <cstdio>
#include <exception>
int alive;
struct Error {
  const char* what;
  explicit Error(const char* text) : what(text) { alive++; }
  Error(const Error& other) : what(other.what) { alive++; }
  virtual ~Error() { alive--; }
};
template <class Action> void within(const char* context, Action action) {
  try { action(); } catch (...) { std::throw_with_nested(Error(context)); }
}
void explain(const Error& error) {
  std::puts(error.what);
  try { std::rethrow_if_nested(error); } catch (const Error& cause) { explain(cause); }
}
int main() {
  try { within("start", [] { within("configure", [] { throw Error("open"); }); }); }
  catch (const Error& error) { explain(error); }
  std::printf("alive %d\n", alive);
}
