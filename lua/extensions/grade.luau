--!strict
-- Grades the finished picture. It starts with a little more contrast, cool shadows and warm highlights.
--
--   jess view my.jsl --with @jess/extensions/grade --set grade/saturation=0
--
-- It works after any tone mapping, so it cannot bring back what was clipped.

local color = require("@jess/color")
local render = require("@jess/render")
local shader = require("@jess/shader")

local MIDDLE_GREY = 0.18

return render.technique("grade", function(graph)
	graph:scope("grade", function()
		local brightness = shader.parameter("brightness", 1, { min = 0, max = 4 })
		local contrast = shader.parameter("contrast", 1.15, { min = 0.25, max = 2 })
		local saturation = shader.parameter("saturation", 1.1, { min = 0, max = 2 })
		local shadowTint = shader.parameter("shadowTint", shader.vec3(0.8, 0.95, 1), { color = true })
		local highlightTint = shader.parameter("highlightTint", shader.vec3(1, 0.93, 0.8), { color = true })
		local opacity = shader.parameter("opacity", 1, { min = 0, max = 1 })

		graph:intercept(graph.output, function(picture)
			return graph:fullscreen("apply", {
				fragment = function(pixel)
					local source = picture:sample(pixel.uv)
					local exposed = shader.max(source.rgb * brightness / MIDDLE_GREY, 1e-6)
					local light = shader.pow(exposed, contrast) * MIDDLE_GREY
					local tint =
						shader.mix(shadowTint, highlightTint, shader.smoothstep(0, 0.5, color.luminance(light)))
					local graded = shader.saturate(color.saturation(light * tint, saturation))
					return shader.vec4(shader.mix(source.rgb, graded, opacity), source.a)
				end,
			})
		end)
	end)
end)
