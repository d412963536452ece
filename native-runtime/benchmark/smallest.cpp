// The least that a program can do with an exception, for the size of its image.
#include "frames.h"

int main() { return throw_and_catch<1, true>() - 1; }
