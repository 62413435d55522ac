-- A wrk script. For every eleven pages with tickets, one request asks for all their proofs. It does so at once, and waits
-- for the quote, unless the script's argument is "later". Then it asks when a response shows that a new epoch has begun.
local tickets = {}
local asked, due, received = 0, 0, 0
local later, epoch, page

function init(arguments)
  later = arguments[1] == "later"
  page = wrk.format()
end

function request()
  if due - asked < 11 then
    return page
  end
  local body = table.concat(tickets, "\n", asked + 1, asked + 11)
  for _ = 1, 11 do
    asked = asked + 1
    tickets[asked] = nil
  end
  return wrk.format("POST", "/.well-known/sporf/proofs", {["Content-Type"] = "text/plain"}, body)
end

function response(_, headers, body)
  local url = headers["X-Attest-URL"]
  if url then
    local ticket = url:sub(#"/.well-known/sporf/proof/" + 1)
    -- A ticket's position follows its node, boot and run, which take 58 characters.
    local now = tonumber(ticket:match("^%d+", 59))
    if not later then
      due = received + 1
    elseif now > (epoch or 0) then
      epoch, due = now, received
    end
    received = received + 1
    tickets[received] = ticket
  elseif #body < 100 then
    -- Eleven refusals take a byte each.
    print("an answer held no proof")
    os.exit(1)
  elseif headers["Content-Type"] == "text/html" then
    due = received -- The filter's turn is over.
  end
end
