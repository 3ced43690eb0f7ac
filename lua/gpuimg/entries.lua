-- `pairs` by another name. LuaJIT gives a loop over that name special bytecode, and its releases up to 2026 can lose
-- their place in such a loop when they stop trying to compile it.
return pairs -- luacheck: ignore
