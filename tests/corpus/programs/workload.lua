-- Calls, tables, strings, closures, coroutines and errors, in syntax that Luau reads too.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end
print("fibonacci(25)", fibonacci(25))

local function primes(limit)
  return coroutine.wrap(function()
    local composite = {}
    for n = 2, limit do
      if not composite[n] then
        coroutine.yield(n)
        for multiple = n * n, limit, n do composite[multiple] = true end
      end
    end
  end)
end
local digits = {}
for prime in primes(100000) do digits[#digits + 1] = tostring(prime) end
print("primes below 100000", #digits)

table.sort(digits, function(a, b) return a:reverse() < b:reverse() end)
local text, sevens = table.concat(digits, " "):gsub("7+", "<%0>")
print("runs of sevens", sevens, #text, text:sub(1, 24))

local Vector = {}
Vector.__add = function(a, b) return setmetatable({ x = a.x + b.x, y = a.y + b.y }, Vector) end
local sum = setmetatable({ x = 0, y = 0 }, Vector)
for n = 1, 10000 do sum = sum + { x = n, y = 1 / (n * n) } end
print("sums", string.format("%d %.6f", sum.x, math.sqrt(6 * sum.y)))

print("caught", select(2, pcall(error, "on purpose", 0)))
