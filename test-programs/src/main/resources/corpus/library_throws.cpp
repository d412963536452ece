// Exceptions thrown from inside the prebuilt C++ library, caught by their standard bases.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>
template <class Action> void attempt(Action action) {
  try { action(); }
  catch (const std::out_of_range&) { std::puts("out_of_range"); }
  catch (const std::logic_error&) { std::puts("logic_error"); }
  catch (const std::exception& error) { std::printf("exception: %s\n", error.what()); }
}
int main() {
  attempt([] { (void)std::vector<int>(2).at(2); });
  attempt([] { (void)std::string("abc").substr(4); });
  attempt([] { (void)std::stoi("many"); });
  attempt([] { std::string text; text.resize(text.max_size() + 1); });
  attempt([] { throw std::runtime_error("a message too long for a short string, number " + std::to_string(5)); });
}
