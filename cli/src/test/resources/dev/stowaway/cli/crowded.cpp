// Long names, a deep stack, many saved registers and several threads: all that crowds a page.
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

template <class Key, class Value> struct MissingEntry : std::out_of_range {
  MissingEntry() : std::out_of_range("no such entry") {}
};

template <class Key, class Value> struct Registry {
  std::map<Key, Value> entries;
  __attribute__((noinline)) Value look_up(const Key& key, const std::vector<Key>& fallbacks) {
    std::vector<Key> keys = fallbacks;
    keys.push_back(key);
    for (const Key& each : keys)
      if (entries.count(each)) return entries.at(each);
    throw MissingEntry<Key, Value>();
  }
};

using Names = std::vector<std::string>;

__attribute__((noinline)) int descend(int depth) {
  volatile int kept = depth;
  if (depth == 0) return Registry<std::string, Names>().look_up("key", {"other"}).size();
  return descend(depth - 1) + kept;
}

__attribute__((noinline)) void work(int depth) {
  try {
    descend(depth);
  } catch (const MissingEntry<std::string, Names>& error) {
    std::this_thread::yield();
    std::cout << "depth " << depth << ": " << error.what() << std::endl;
  }
}

int main() {
  work(14);
  std::thread first(work, 1), second(work, 2);
  first.join();
  second.join();
  try {
    return Names().at(7).size();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
}
