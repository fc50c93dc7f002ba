-- One step on one record. Two indexes bound the space. Returns a status, the value read, and the size of the space.

local function optional()
  local present, value = number() == 1, argument()
  return present and value
end

local id, verb, ttl, cap, evicts = argument(), argument(), number(), number(), number() == 1
local expected, new = optional(), optional()
local key, by_expiry, by_use = prefix .. id, prefix .. 'by-expiry', prefix .. 'by-use'

local function remove(member)
  redis.call('DEL', prefix .. member)
  redis.call('ZREM', by_expiry, member)
  redis.call('ZREM', by_use, member)
end

local function mark_used()
  if evicts then redis.call('ZADD', by_use, clock[1] * 1000000 + clock[2], id) end
end

local function extend()
  redis.call('PEXPIREAT', key, now + ttl)
  redis.call('ZADD', by_expiry, now + ttl, id)
  keep_until(by_expiry, now + ttl)
  keep_until(by_use, now + ttl)
end

local function make_room()
  for _, expired in ipairs(redis.call('ZRANGE', by_expiry, 0, now - 1, 'BYSCORE', 'LIMIT', 0, 16)) do
    remove(expired)
  end
  local excess = redis.call('ZCARD', by_expiry) - cap
  if excess < 0 then return true end
  if not evicts or cap == 0 then return false end
  -- More than one goes only after the cap was lowered.
  for _, oldest in ipairs(redis.call('ZRANGE', by_use, 0, math.min(excess, 16))) do remove(oldest) end
  return true
end

local function answer(status, value)
  return { status, value or false, redis.call('ZCOUNT', by_expiry, now, '+inf') }
end

local current = redis.call('GET', key)
if verb == 'get' then
  if current then mark_used() end
  if current and ttl > 0 then extend() end
  return answer('done', current)
elseif verb == 'take' then
  remove(id)
  return answer('done', current)
elseif verb == 'swap' and current ~= expected then
  return answer('differed')
elseif not new then
  remove(id)
elseif current or make_room() then
  redis.call('SET', key, new)
  mark_used()
  extend()
else
  return answer('full')
end
return answer('done')
