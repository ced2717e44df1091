--!strict
-- The types of `@jess/render`, for editors and type checkers. jess implements the module itself.

return {}
