// Runs a script with Debian's build of Lua as C++, in which every error and yield is a throw.
#include <cstdio>
#include <lua5.4/lua.hpp>

int main(int, char** argv) {
  lua_State* lua = luaL_newstate();
  luaL_openlibs(lua);
  bool failed = luaL_dofile(lua, argv[1]);
  if (failed) std::printf("failed: %s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return failed;
}
