// GoogleTest's ways with exceptions. Two tests fail on purpose, so that it reports them.
#include <gtest/gtest.h>

#include <stdexcept>

void fail() { throw std::runtime_error("disk full"); }
void wall() noexcept { fail(); }

TEST(Exceptions, Expected) { EXPECT_THROW(fail(), std::runtime_error); }
TEST(Exceptions, OfAnotherType) { EXPECT_THROW(fail(), std::logic_error); }
TEST(Exceptions, Escaping) { fail(); }
TEST(ExceptionsDeathTest, Terminates) { EXPECT_DEATH(wall(), "disk full"); }
