-- Charges one call to every counter and returns 0, or to none and returns the milliseconds to wait. The windows mirror
-- `store/window.rs`, and the counters and their eviction `store/limiter.rs`.

local SLICES, SAMPLE = 20, 8
local cap, index = math.max(number(), SAMPLE), prefix .. 'by-expiry'

-- A window's `slices` are pairs of the latest call in a slice and the number of calls, newest first.
local function record(window, time, calls)
  local width, slices = math.ceil(window.length / SLICES), window.slices
  local newest = slices[1]
  if newest and math.floor(time / width) <= math.floor(newest[1] / width) then
    slices[1] = { math.max(time, newest[1]), newest[2] + calls }
  else
    table.insert(slices, 1, { time, calls })
  end
end

local function wait_for(window, limit)
  if limit == 0 then return window.length end
  local newer = 0
  for _, slice in ipairs(window.slices) do
    newer = newer + slice[2]
    if newer >= limit then return slice[1] + window.length - now end
  end
  return 0
end

-- A counter's windows, without the calls that have left them.
local function load(id)
  local packed, windows = redis.call('GET', prefix .. id), {}
  for _, stored in ipairs(packed and cmsgpack.unpack(packed) or {}) do
    local length, limit, slices = unpack(stored)
    while #slices > 0 and slices[#slices][1] + length <= now do table.remove(slices) end
    if #slices > 0 then table.insert(windows, { length = length, limit = limit, slices = slices }) end
  end
  return windows
end

local function save(id, windows)
  local stored, expires = {}, now
  for position, window in ipairs(windows) do
    if window.charged then record(window, now, 1) end
    stored[position] = { window.length, window.limit, window.slices }
    expires = math.max(expires, window.slices[1][1] + window.length)
  end
  redis.call('SET', prefix .. id, cmsgpack.pack(stored), 'PXAT', expires)
  local is_new = redis.call('ZADD', index, expires, id) == 1
  keep_until(index, expires)
  return is_new
end

-- The window of that length. One that is new after a reload inherits the calls of the window nearest in length.
local function window_of(windows, length)
  local similar
  for _, window in ipairs(windows) do
    if window.length == length then return window end
    if not similar or math.abs(window.length - length) < math.abs(similar.length - length) then similar = window end
  end
  local window = { length = length, slices = {} }
  for position = similar and #similar.slices or 0, 1, -1 do record(window, unpack(similar.slices[position])) end
  table.insert(windows, window)
  return window
end

-- A counter's rank for eviction, lowest first: whether it is at a limit, then how many calls it holds.
local function weight(id)
  local heaviest = 0
  for _, window in ipairs(load(id)) do
    local calls = 0
    for _, slice in ipairs(window.slices) do calls = calls + slice[2] end
    heaviest = math.max(heaviest, calls >= window.limit and calls + 2 ^ 32 or calls)
  end
  return heaviest
end

local function trim()
  local expired = math.min(redis.call('ZCOUNT', index, 0, now - 1), 16)
  if expired > 0 then redis.call('ZPOPMIN', index, expired) end
  if redis.call('ZCARD', index) <= cap then return end
  local lightest, least = nil, math.huge
  for _, id in ipairs(redis.call('ZRANDMEMBER', index, SAMPLE)) do
    local candidate = weight(id)
    if candidate < least then lightest, least = id, candidate end
  end
  redis.call('DEL', prefix .. lightest)
  redis.call('ZREM', index, lightest)
end

local counters, wait = {}, 0
while taken < #ARGV do
  local id = argument()
  counters[id] = counters[id] or load(id)
  for _ = 1, number() do
    local limit, length = number(), number()
    local window = window_of(counters[id], length)
    window.limit, window.charged = limit, true
    wait = math.max(wait, wait_for(window, limit))
  end
end
if wait > 0 then return wait end
for id, windows in pairs(counters) do
  if save(id, windows) then trim() end
end
return 0
