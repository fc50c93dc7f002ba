-- Acquires, renews and releases leases. Returns the tokens that asked for a lease and do not hold it.

local grace = number()
-- Milliseconds for which a waiter's reservation and a release are remembered.
local RESERVED, RELEASED = 500, 60000

-- This key expires unless replicas keep calling. If it is gone, leases may be too, so new ones wait for `grace`.
local steady_since = tonumber(redis.call('GET', prefix .. 'steady-since')) or now
redis.call('SET', prefix .. 'steady-since', steady_since, 'PX', grace)
local settled = now >= steady_since + grace or now < steady_since

local refused = {}
while taken < #ARGV do
  local verb, key, token, lease = argument(), prefix .. argument(), argument(), number()
  local is_shared = number() == 1
  local next_key, readers_key, released_key = key .. ':next', key .. ':readers', prefix .. 'released:' .. token
  local holder, next_up = redis.call('GET', key), redis.call('GET', next_key)
  -- Readers are scored by the end of their lease.
  redis.call('ZREMRANGEBYSCORE', readers_key, 0, now)
  local is_held = holder == token or redis.call('ZSCORE', readers_key, token)
  local is_free = not holder and (is_shared or redis.call('EXISTS', readers_key) == 0)
  local has_turn = not next_up or next_up == token

  if verb == 'release' then
    if holder == token then redis.call('DEL', key) end
    redis.call('ZREM', readers_key, token)
    if next_up == token then redis.call('DEL', next_key) end
    -- Remembered, so that an acquire or renew that arrives after its own release cannot bring the lease back.
    redis.call('SET', released_key, 1, 'PX', RELEASED)
  elseif redis.call('EXISTS', released_key) == 1 then
    table.insert(refused, token)
  elseif is_held or is_free and (verb == 'renew' or settled and has_turn) then
    if is_shared then
      redis.call('ZADD', readers_key, now + lease, token)
      keep_until(readers_key, now + lease)
    else
      redis.call('SET', key, token, 'PX', lease)
    end
    if next_up == token then redis.call('DEL', next_key) end
  else
    -- Reserve the next turn, or a busy replica could pass the lock among its own callers for ever.
    if verb == 'acquire' and has_turn then redis.call('SET', next_key, token, 'PX', RESERVED) end
    table.insert(refused, token)
  end
end
return refused
