// Lua's own interpreter, with orders and answers like those of ordinary.cpp.
#include <cstdio>
#include <lua.hpp>

// Calls, tables, strings and garbage.
static const char script[] = R"(
  local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
  local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
  local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
  local words = {}
  for i = 1, 3000 do words[i] = string.format("%d:%x", i * 7919 % 1000, i) end
  table.sort(words)
  local _, digits = table.concat(words, " "):gsub("%d+", "<%0>")
  return fibonacci(22) + size(tree(13)) + digits
)";

int main() {
  lua_State* lua = luaL_newstate();
  luaL_requiref(lua, "string", luaopen_string, 1);
  luaL_requiref(lua, "table", luaopen_table, 1);
  for (long rounds; std::scanf("%*s %ld", &rounds) == 1; std::fflush(stdout)) {
    long long sum = 0;
    while (rounds-- > 0) {
      if (luaL_dostring(lua, script)) return std::fputs(lua_tostring(lua, -1), stderr), 1;
      sum += lua_tointeger(lua, -1);
      lua_pop(lua, 1);
    }
    std::printf("%lld\n", sum);
  }
}
