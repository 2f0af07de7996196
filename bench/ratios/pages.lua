-- Asks for random pages of the list at wrk's URL. Argument: the number of pages.
local before, after, pages

function init(args)
  pages = tonumber(args[1])
  before, after = wrk.format("GET", wrk.path .. "&page=@"):match("^(.*)@(.*)$")
end

function request()
  return before .. math.random(pages) .. after
end
