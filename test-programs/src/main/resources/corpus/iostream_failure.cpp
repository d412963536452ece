// Streams read standard input, throw std::ios::failure, and swallow or pass on what their buffer
// throws. libstdc++ gives the failure a type_info of a class of its own.
#include <iostream>
#include <stdexcept>
struct Broken : std::streambuf {
  int_type overflow(int_type) override { throw std::runtime_error("disk full"); }
};
int main() {
  int sum = 0;
  std::cin.exceptions(std::ios::failbit);
  try { for (int number; std::cin >> number;) sum += number; }
  catch (const std::ios::failure&) { std::cout << "failure after sum " << sum << std::endl; }
  Broken broken;
  std::ostream out(&broken);
  out << "swallowed";
  std::cout << "bad " << out.bad() << std::endl;
  out.clear();
  out.exceptions(std::ios::badbit);
  try { out << "passed on"; } catch (const std::exception& error) { std::cout << error.what() << std::endl; }
}
