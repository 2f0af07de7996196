-- Asks for random pages of the list at wrk's URL. Arguments: the last page, and the first if that is not 1.
local before, after, first, last

function init(args)
  last, first = tonumber(args[1]), tonumber(args[2] or 1)
  before, after = wrk.format("GET", wrk.path .. "&page=@"):match("^(.*)@(.*)$")
end

function request()
  return before .. math.random(first, last) .. after
end
