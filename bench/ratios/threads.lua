-- Asks for the first pages of random threads, whose keys are wrk's URL and a number. Argument: how many threads there are.
local before, after, threads

function init(args)
  threads = tonumber(args[1])
  before, after = wrk.format("GET", wrk.path .. "@"):match("^(.*)@(.*)$")
end

function request()
  return before .. math.random(0, threads - 1) .. after
end
