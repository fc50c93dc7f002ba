-- For wrk: sends the request in the given file, with a counter in place of each @N.

local VARIANTS = 20000
local requests, position = {}, 0

function init(arguments)
  local template = assert(io.open(arguments[1], "rb")):read("*a")
  for number = 1, VARIANTS do
    local head, body = template:gsub("@N", tostring(number)):match("^(.-\r\n\r\n)(.*)$")
    requests[number] = head:gsub("@LENGTH", tostring(#body)) .. body
  end
end

function request()
  position = position % VARIANTS + 1
  return requests[position]
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format("%d %d %d %d", summary.requests, summary.bytes, failed, latency:percentile(50)))
end
