local out <close> = assert(io.open("lua.out", "w"))
for i = 1, 100 do
  out:write(select(2, pcall(error, "error " .. i)), "\n")
end
print(pcall(string.gsub, "abc", ".", function(c) error({}) end) == false)
print(pcall(table.sort, { 3, "two", 1 }))
print(load("x = = 1"))
print(xpcall(function()
  local guard <close> = setmetatable({}, { __close = function(_, e) error("closing after " .. e) end })
  error("first")
end, function(e) return "handled " .. e end))
local numbers = coroutine.wrap(function()
  for i = 1, 3 do pcall(coroutine.yield, i) end
  error("no more")
end)
while true do print(numbers()) end
