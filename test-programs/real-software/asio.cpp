// Each line of a file is parsed when its timer expires. A bad one throws out of io_context::run,
// and then again on a pool's thread, from where a future brings it back.
#include <boost/asio.hpp>
#include <fstream>
#include <iostream>
#include <list>

int main(int, char** argv) {
  namespace asio = boost::asio;
  asio::io_context context;
  asio::thread_pool pool(2);
  std::list<asio::steady_timer> timers;
  std::list<std::future<std::string>> results;
  std::ifstream file(argv[1]);
  for (std::string line; std::getline(file, line);) {
    auto parse = [line] { return asio::ip::make_address(line).to_string(); };
    timers.emplace_back(context, std::chrono::milliseconds(10 * timers.size()));
    timers.back().async_wait([parse](auto) { std::cout << parse() << '\n'; });
    results.push_back(asio::post(pool, std::packaged_task<std::string()>(parse)));
  }
  while (!context.stopped()) {
    try {
      context.run();
    } catch (const boost::system::system_error& error) {
      std::cout << "from run: " << error.what() << '\n';
    }
  }
  for (auto& result : results) {
    try {
      std::cout << result.get() << '\n';
    } catch (const boost::system::system_error& error) {
      std::cout << "from the pool: " << error.what() << '\n';
    }
  }
  pool.join();
}
