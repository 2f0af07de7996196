-- Posts as a browser does: with a guest's token, and a new Idempotency-Key each time.
-- Arguments: a file of bodies, one a line, and the token.
local before, after, sent = {}, {}, 0
local run = os.time() .. "-post-"

function init(args)
  for body in io.lines(args[1]) do
    local headers = {["Content-Type"] = "application/json", ["Authorization"] = "Bearer " .. args[2], ["Idempotency-Key"] = "@"}
    before[#before + 1], after[#after + 1] = wrk.format("POST", nil, headers, body):match("^(.-)@(.*)$")
  end
end

function request()
  sent = sent + 1
  local i = sent % #before + 1
  return before[i] .. run .. sent .. after[i]
end
