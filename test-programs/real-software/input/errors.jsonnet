local check(n) = if n > 2 then error "too large: " + n else n;
[check(n) for n in std.range(1, 5)]
