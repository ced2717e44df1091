--!strict
-- Runs a batch of random functions in jess, and prints a line for each: `verdict SEED agrees`, `refused` or `differs`.

local technique = require("./technique")
local test = require("@jess/test")
local tools = require("./tools")

export type Subject = { seed: number, make: any, expected: { number } }

local ROWS = #tools.INPUTS
local RESULTS = 4

local function onGpu(batch: { Subject }): { number }
	return test.read(technique(batch :: any), "results", { size = { 1, 1 }, plain = batch[1].seed % 3 == 0 })
end

local function difference(subject: Subject, actual: { number }, start: number, where: string): string?
	for index, expected in subject.expected do
		if actual[start + index] ~= expected then
			local row = table.concat(tools.INPUTS[(index - 1) // RESULTS + 1], ", ")
			return `differs {where}: result {(index - 1) % RESULTS + 1} of ({row}) is {actual[start + index]}, not {expected}`
		end
	end
	return nil
end

local function compare(batch: { Subject })
	local actual: { number }
	-- `test.fails` is the one way to catch a refusal. It throws when there is none.
	local isRefused, fault = pcall(test.fails, function()
		actual = onGpu(batch)
	end, "")
	if isRefused and (fault.severity == "error" or not actual) then
		if #batch == 1 then
			print(`verdict {batch[1].seed} refused {fault.line}:{fault.column}: {fault.message}`)
		else
			for _, subject in batch do
				compare({ subject })
			end
		end
		return
	end
	for index, subject in batch do
		local verdict = difference(subject, tools.onNumbers(subject.make), 0, "on numbers")
			or difference(subject, actual, (index - 1) * ROWS * RESULTS, "on the GPU")
		print(`verdict {subject.seed} {verdict or "agrees"}`)
	end
end

return compare
