#include <string>

// Throws std::invalid_argument unless the entry ends in a number.
int amount(const std::string& entry) { return std::stoi(entry.substr(entry.rfind(' ') + 1)); }
