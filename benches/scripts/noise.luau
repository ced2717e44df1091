--!strict
-- Fills a volume with hashed noise, as a script that makes a texture would, and gives the sum of its voxels.

local SIDE = 192

local function hash(x: number, y: number, z: number): number
	local mixed = bit32.bxor(x * 73856093 % 2 ^ 32, y * 19349663 % 2 ^ 32, z * 83492791 % 2 ^ 32)
	mixed = bit32.bxor(mixed, bit32.rshift(mixed, 13))
	return mixed * 1597 % 65536
end

local voxels, sum = buffer.create(SIDE ^ 3 * 4), 0
for z = 0, SIDE - 1 do
	for y = 0, SIDE - 1 do
		for x = 0, SIDE - 1 do
			local noise = hash(x, y, z)
			buffer.writef32(voxels, ((z * SIDE + y) * SIDE + x) * 4, noise / 65536)
			sum += noise
		end
	end
end
return sum
