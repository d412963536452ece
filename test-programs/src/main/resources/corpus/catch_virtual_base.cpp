// A virtual base is one subobject however many paths reach it. Its offset is in the object's
// vtable, so it depends on the complete object, and a null pointer has no vtable to read.
#include <cstdio>
struct Root { int value = 9; };
struct Left : virtual Root { long left = 1; };
struct Right : virtual Root { long right = 2; };
struct Diamond : Left, Right { long own = 3; };
Diamond diamond;
int main() {
  try { throw Left(); } catch (Root& root) { std::printf("from Left %d\n", root.value); }
  try { throw Diamond(); } catch (Root& root) { std::printf("from Diamond %d\n", root.value); }
  try { throw static_cast<Left*>(&diamond); } catch (Root* root) { std::printf("same %d\n", root == &diamond); }
  try { throw static_cast<Diamond*>(nullptr); } catch (Root* root) { std::printf("null %d\n", !root); }
}
