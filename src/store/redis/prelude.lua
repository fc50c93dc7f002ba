-- Starts every script: the server's clock, and the arguments one by one.

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local taken = 0
local function argument()
  taken = taken + 1
  return ARGV[taken]
end
local function number() return tonumber(argument()) end

local prefix = argument()

-- An index must last as long as anything that it lists.
local function keep_until(index, time)
  if now + redis.call('PTTL', index) < time then redis.call('PEXPIREAT', index, time) end
end

