// Polls in lambdas that the compiler inlines into functions of the standard library.
#include <stowaway.h>

#include <functional>
#include <thread>

std::function<void()> task = [] {
  try { stowaway::poll(); } catch (const stowaway::Interrupt&) {}
};

int main() {
  std::thread([] {
    try { stowaway::poll(); } catch (const stowaway::Interrupt&) {}
    task();
  }).join();
}
