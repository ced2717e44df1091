--!strict
-- The types of `@jess/input`, for editors and type checkers. jess implements the module itself.
--
--   local speed = if input.down("Shift") then 4 else 1
--   if input.down("MouseLeft") then
--       velocity += input.mouseDelta * speed
--   end
--
-- Each value is the same for a whole frame, and can be read in any stage. The cursor itself is `shader.mouse`.

local shader = require("./shader")

-- stylua: ignore
--- A mouse button or a key. Alt and Control are not among them: the viewer keeps those for its own keys and camera.
export type Button =
	"MouseLeft" | "MouseRight" | "MouseMiddle"
	| "A" | "B" | "C" | "D" | "E" | "F" | "G" | "H" | "I" | "J" | "K" | "L" | "M"
	| "N" | "O" | "P" | "Q" | "R" | "S" | "T" | "U" | "V" | "W" | "X" | "Y" | "Z"
	| "0" | "1" | "2" | "3" | "4" | "5" | "6" | "7" | "8" | "9"
	| "Space" | "Enter" | "Escape" | "Tab" | "Backspace" | "Delete" | "Insert" | "Home" | "End" | "PageUp" | "PageDown"
	| "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight"
	| "F1" | "F2" | "F3" | "F4" | "F5" | "F6" | "F7" | "F8" | "F9" | "F10" | "F11" | "F12"
	| "Shift"
	| "Minus" | "Equals" | "Comma" | "Period" | "Slash" | "Backslash" | "Semicolon" | "Quote" | "Backtick"
	| "OpenBracket" | "CloseBracket"

export type Module = {
	--- Bool. Whether a button or key is held.
	down: (name: Button) -> shader.Value,
	--- Bool. Whether a button or key has gone down since the frame before. It is true for one frame of each press.
	pressed: (name: Button) -> shader.Value,
	--- Vec2f. How many pixels the cursor has moved since the frame before. Right and down are positive.
	mouseDelta: shader.Value,
	--- Vec2f. Where a mouse button last went down, in pixels from the top left. It is zero until the first click.
	clickPosition: shader.Value,
	--- Float. How many notches the wheel has turned since the frame before. Up is positive.
	wheel: shader.Value,
}

return {} :: Module
