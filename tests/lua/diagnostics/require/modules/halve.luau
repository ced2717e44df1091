return function(number)
	return number / 2
end
