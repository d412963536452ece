// total ENTRIES REPORT adds up a file of entries, in the currency that $CURRENCY names.
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

int amount(const std::string& entry);

int main(int argc, char** argv) try {
  if (argc != 3 || std::filesystem::file_size(argv[1]) == 0) return 2;
  std::filesystem::create_directories(std::filesystem::path(argv[2]).parent_path());
  std::ifstream entries(argv[1]);
  std::ofstream report(argv[2]);
  int total = 0;
  for (std::string entry; std::getline(entries, entry);) {
    try {
      total += amount(entry);
    } catch (const std::invalid_argument&) {
      report << "skipped: " << entry << '\n';
    }
  }
  const char* currency = std::getenv("CURRENCY");
  report << total << ' ' << (currency ? currency : "units") << '\n';
  return report.flush() ? 0 : 1;
} catch (const std::filesystem::filesystem_error& error) {
  std::puts(error.what());
  return 1;
}
