@[native]
local function helper()
	return 1
end

return function(x)
	local sum = 0
	if x > 0.5 then
		sum += helper()
	end
	return sum
end
