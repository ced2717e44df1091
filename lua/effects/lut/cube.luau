--!strict
-- Reads a `.cube` file: Adobe's Cube LUT format, with what DaVinci Resolve adds to it.

--- One table of a file. Each entry is four 32-bit floats, of which the last is unused.
export type Table = {
	--- The entries along each axis.
	size: number,
	--- The inputs, as red, green and blue, that its first and last entries are for.
	low: { number },
	high: { number },
	entries: buffer,
}

export type Cube = {
	--- The 1D table: a curve for each channel. It applies first.
	curves: Table?,
	--- The 3D table, in which red changes fastest.
	grid: Table?,
	--- Whether its input, or its output, puts black at 64 and white at 940 out of 1023.
	takesVideoRange: boolean,
	givesVideoRange: boolean,
}

--- The numbers after each keyword of a file.
type Header = { [string]: { number } }

local ENTRY_BYTES = 16
local LARGEST_FLOAT = 3.4e38
local LARGEST_SIZES = { LUT_1D_SIZE = 65536, LUT_3D_SIZE = 144 } :: { [string]: number }

-- How many numbers follow each keyword.
local KEYWORDS: { [string]: number } = {
	LUT_1D_SIZE = 1,
	LUT_3D_SIZE = 1,
	DOMAIN_MIN = 3,
	DOMAIN_MAX = 3,
	LUT_1D_INPUT_RANGE = 2,
	LUT_3D_INPUT_RANGE = 2,
	LUT_IN_VIDEO_RANGE = 0,
	LUT_OUT_VIDEO_RANGE = 0,
}

-- A word of the file, made short and harmless enough for a message.
local function quote(word: string): string
	return `"{string.gsub(string.sub(word, 1, 40), "[^ -~]", "?")}"`
end

local function linesOf(text: string): { string }
	if string.sub(text, 1, 3) == "\239\187\191" then
		text = string.sub(text, 4)
	end
	-- A carriage return before a line feed is only more white space. Old Macs ended a line with it alone.
	return string.split(text, if string.find(text, "\n", 1, true) then "\n" else "\r")
end

-- The words of a line, up to any comment.
local function wordsOf(line: string): { string }
	local words = {}
	for word in string.gmatch(string.match(line, "^[^#]*") :: string, "%S+") do
		table.insert(words, word)
	end
	return words
end

-- The words from `first` on as numbers, or else what is wrong with one of them.
local function numbersOf(words: { string }, first: number): ({ number }, string?)
	local numbers: { number } = {}
	for index = first, #words do
		local number = tonumber(words[index])
		if not (number and math.abs(number) <= LARGEST_FLOAT) then
			local hasComma = string.find(words[index], ",", 1, true)
			local hint = if hasComma then ": write decimals with a point, and put spaces between numbers" else ""
			return numbers, `{quote(words[index])} is not a finite number{hint}`
		end
		table.insert(numbers, number :: number)
	end
	return numbers, nil
end

-- Adds the keyword that a line starts with to the header, or says why it cannot.
local function readKeyword(header: Header, words: { string }, hasEntries: boolean): string?
	local keyword = string.upper(words[1])
	if string.find(keyword, "^TITLE") then
		return nil
	elseif not KEYWORDS[keyword] then
		return `{quote(words[1])} is not a keyword of a .cube file`
	elseif header[keyword] then
		return `{keyword} is given twice`
	end
	local numbers, fault = numbersOf(words, 2)
	local largest = LARGEST_SIZES[keyword]
	if fault then
		return fault
	elseif #numbers ~= KEYWORDS[keyword] then
		return `{keyword} takes {KEYWORDS[keyword]} numbers, not {#numbers}`
	elseif largest and hasEntries then
		return `{keyword} must come before the entries`
	elseif largest and (numbers[1] % 1 ~= 0 or numbers[1] < 2 or numbers[1] > largest) then
		return `{keyword} must be a whole number from 2 to {largest}, not {numbers[1]}`
	end
	header[keyword] = numbers
	return nil
end

local function sizeOf(header: Header, keyword: string): number
	return if header[keyword] then header[keyword][1] else 0
end

local function entriesIn(header: Header): number
	return sizeOf(header, "LUT_1D_SIZE") + sizeOf(header, "LUT_3D_SIZE") ^ 3
end

-- The header and all the entries, or else a fault and its line.
local function scan(lines: { string }): (Header, buffer, string?, number?)
	local header: Header = {}
	local entries, count, room = buffer.create(0), 0, 0
	for position, line in lines do
		-- Nearly every line is three numbers, and a file may have millions, so those take the shortest way.
		local first, second, third = string.match(line, "^%s*(%S+)%s+(%S+)%s+(%S+)%s*$")
		local red = tonumber(first or "") or math.huge
		local green = tonumber(second or "") or math.huge
		local blue = tonumber(third or "") or math.huge
		local isEntry = math.abs(red) + math.abs(green) + math.abs(blue) <= LARGEST_FLOAT
		if not isEntry then
			local words = wordsOf(line)
			if #words == 0 then
				continue
			elseif not tonumber(words[1]) and not string.find(words[1], "^[%d.+-]") then
				local fault = readKeyword(header, words, count > 0)
				if fault then
					return header, entries, fault, position
				end
				continue
			end
			local numbers, fault = numbersOf(words, 1)
			if fault or #numbers ~= 3 then
				return header, entries, fault or `an entry is 3 numbers, not {#numbers}`, position
			end
			red, green, blue = numbers[1], numbers[2], numbers[3]
		end
		if count == room then
			if count > 0 then
				return header, entries, `there are more than the {room} entries that its size calls for`, position
			end
			room = entriesIn(header)
			if room == 0 then
				return header, entries, "LUT_3D_SIZE or LUT_1D_SIZE must come before the entries", position
			end
			entries = buffer.create(room * ENTRY_BYTES)
		end
		local offset = count * ENTRY_BYTES
		buffer.writef32(entries, offset, red)
		buffer.writef32(entries, offset + 4, green)
		buffer.writef32(entries, offset + 8, blue)
		count += 1
	end
	if entriesIn(header) == 0 then
		return header, entries, "it has no LUT_3D_SIZE or LUT_1D_SIZE", nil
	elseif count < entriesIn(header) then
		return header, entries, `it ends after {count} of its {entriesIn(header)} entries`, nil
	end
	return header, entries, nil, nil
end

-- One of a file's tables. DOMAIN_MIN and DOMAIN_MAX are for the input of the whole file, so only for its first table.
local function tableOf(header: Header, kind: string, entries: buffer, first: number, count: number): Table?
	if count == 0 then
		return nil
	end
	local range = header[`LUT_{kind}_INPUT_RANGE`] or { 0, 1 }
	local own = buffer.create(count * ENTRY_BYTES)
	buffer.copy(own, 0, entries, first * ENTRY_BYTES, count * ENTRY_BYTES)
	return {
		size = sizeOf(header, `LUT_{kind}_SIZE`),
		low = first == 0 and header.DOMAIN_MIN or table.create(3, range[1]),
		high = first == 0 and header.DOMAIN_MAX or table.create(3, range[2]),
		entries = own,
	}
end

local function spansNothing(lookup: Table?): boolean
	for channel = 1, 3 do
		if lookup and lookup.high[channel] <= lookup.low[channel] then
			return true
		end
	end
	return false
end

--- The tables in a file's bytes, or else nil and what is wrong, after the file's `name` and the line.
return function(bytes: buffer, name: string): (Cube?, string?)
	local text = buffer.tostring(bytes)
	if string.find(string.sub(text, 1, 4), "\0", 1, true) then
		return nil, `{name}: it is UTF-16 or not text at all: save it as UTF-8`
	end
	local header, entries, fault, line = scan(linesOf(text))
	if fault then
		return nil, if line then `{name}:{line}: {fault}` else `{name}: {fault}`
	end
	local curveCount = sizeOf(header, "LUT_1D_SIZE")
	local curves = tableOf(header, "1D", entries, 0, curveCount)
	local grid = tableOf(header, "3D", entries, curveCount, entriesIn(header) - curveCount)
	if spansNothing(curves) or spansNothing(grid) then
		return nil, `{name}: the top of its domain or input range must be above the bottom`
	end
	local cube = {
		curves = curves,
		grid = grid,
		takesVideoRange = header.LUT_IN_VIDEO_RANGE ~= nil,
		givesVideoRange = header.LUT_OUT_VIDEO_RANGE ~= nil,
	}
	return cube, nil
end
