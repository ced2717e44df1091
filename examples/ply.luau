--!strict
-- Reads the vertices of a PLY file, for `splats.jsl`.

--- A table of Floats, with a row for each vertex.
export type Rows = {
	count: number,
	width: number,
	--- The column of each property, counted from 0.
	columns: { [string]: number },
	floats: buffer,
}

type Element = { name: string, count: number, properties: { string }, packing: string, hasList: boolean }

--- How `string.unpack` spells each type. PLY has two names for each.
-- stylua: ignore
local PACKING: { [string]: string } = {
	char = "b", uchar = "B", short = "h", ushort = "H", int = "i", uint = "I", float = "f", double = "d",
	int8 = "b", uint8 = "B", int16 = "h", uint16 = "H", int32 = "i", uint32 = "I", float32 = "f", float64 = "d",
}

local BYTE_ORDERS: { [string]: string } = { binary_little_endian = "<", binary_big_endian = ">", ascii = "" }
local LONGEST_HEADER = 2 ^ 16

--- The byte order, the elements, and the offset at which their data starts.
local function readHeader(bytes: buffer): (string, { Element }, number)
	local start = buffer.readstring(bytes, 0, math.min(buffer.len(bytes), LONGEST_HEADER))
	local header = string.match(start, "^ply[ \r]*\n.-\nend_header[ \r]*\n") or error("it has no PLY header", 0)
	local order, elements = nil, {} :: { Element }
	for line in string.gmatch(header, "[^\n]+") do
		local keyword, first, second = string.match(line, "^(%a+)%s+(%S+)%s+(%S+)")
		local last = elements[#elements]
		if keyword == "format" then
			order = BYTE_ORDERS[first :: string]
		elseif keyword == "element" then
			local count = tonumber(string.match(second :: string, "^%d+$")) or error(`"{second}" is no count`, 0)
			table.insert(
				elements,
				{ name = first :: string, count = count, properties = {} :: { string }, packing = "", hasList = false }
			)
		elseif keyword == "property" and last and first == "list" then
			last.hasList = true
		elseif keyword == "property" and last then
			last.packing ..= PACKING[first :: string] or error(`"{first}" is no type of PLY's`, 0)
			table.insert(last.properties, second :: string)
		end
	end
	return order or error("its header names no known format", 0), elements, #header
end

local function readText(bytes: buffer, offset: number, skipped: number, numbers: number): buffer
	local nextWord = string.gmatch(buffer.readstring(bytes, offset, buffer.len(bytes) - offset), "%S+")
	local floats = buffer.create(4 * numbers)
	for index = -skipped, numbers - 1 do
		local word = nextWord() or error("it is cut short", 0)
		if index >= 0 then
			buffer.writef32(floats, 4 * index, tonumber(word) or error(`"{word}" is no number`, 0))
		end
	end
	return floats
end

local function readBinary(bytes: buffer, offset: number, order: string, vertices: Element): buffer
	local packing, width = order .. vertices.packing, #vertices.properties
	local floats, stride = buffer.create(4 * width * vertices.count), string.packsize(packing)
	-- Nearly every file has nothing but little-endian floats, which need no work.
	if string.match(packing, "^<f+$") then
		buffer.copy(floats, 0, bytes, offset, buffer.len(floats))
		return floats
	end
	local asFloats = "<" .. string.rep("f", width)
	for row = 0, vertices.count - 1 do
		local packed = buffer.readstring(bytes, offset + row * stride, stride)
		buffer.writestring(floats, 4 * width * row, string.pack(asFloats, string.unpack(packing, packed)))
	end
	return floats
end

--- Raises the reason, with no position, if the bytes are not such a file.
return function(bytes: buffer): Rows
	local order, elements, offset = readHeader(bytes)
	local isText, skipped = order == "", 0
	for _, element in elements do
		-- This is in bytes, or for text in words.
		local length = element.count * if isText then #element.properties else string.packsize(order .. element.packing)
		if element.hasList then
			error(`its element "{element.name}" has a list, and the vertices do not end before that`, 0)
		elseif offset + skipped + length > buffer.len(bytes) then
			error("it is cut short", 0)
		elseif element.name == "vertex" and length > 0 then
			local width, columns = #element.properties, {}
			for column, name in element.properties do
				columns[name] = column - 1
			end
			local floats = if isText
				then readText(bytes, offset, skipped, width * element.count)
				else readBinary(bytes, offset + skipped, order, element)
			return { count = element.count, width = width, columns = columns, floats = floats }
		end
		skipped += length
	end
	error("it has no vertices", 0)
end
