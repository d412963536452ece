// Catch2 ends a test by throwing, translates by rethrowing, and asks for the uncaught count. Two
// tests fail on purpose, so that it reports them.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#include <stdexcept>

CATCH_TRANSLATE_EXCEPTION(int& code) { return "code " + std::to_string(code); }

TEST_CASE("expected") { REQUIRE_THROWS_WITH(throw std::runtime_error("disk full"), "disk full"); }
TEST_CASE("translated") { throw 7; }
TEST_CASE("sections") {
  INFO("kept while unwinding");
  SECTION("fails") { REQUIRE(1 == 2); }
  SECTION("still runs") { SUCCEED(); }
}
