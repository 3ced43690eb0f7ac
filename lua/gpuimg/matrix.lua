-- Matrices as users write them, and 3x3 transforms, which are lists of nine numbers in rows.
local kinds = require "gpuimg.kinds"

local matrix = {}

local AFFINE = { 0, 0, 1 }

---Rows of finite numbers, all of one length.
---@param expects string
---@param fewest integer[] `{ rows, columns }`
---@param most integer[]
---@return gpuimg.Kind
function matrix.kind(expects, fewest, most)
  local kind = kinds.list(expects, kinds.list("", kinds.finite, fewest[2], most[2]), fewest[1], most[1])
  local accept_rows = kind.accept
  function kind.accept(value)
    local rows = accept_rows(value)
    for _, row in ipairs(rows or {}) do
      if #row ~= #rows[1] then
        return nil
      end
    end
    return rows
  end
  return kind
end

---@param rows number[][]
---@param by_columns? boolean
---@return number[]
function matrix.flat(rows, by_columns)
  local values, height, width = {}, #rows, #rows[1]
  for i = 0, width * height - 1 do
    local y, x = math.floor(i / width), i % width
    if by_columns then
      y, x = i % height, math.floor(i / height)
    end
    values[i + 1] = rows[y + 1][x + 1]
  end
  return values
end

---Nil if there is none. That of an affine transform has the last row 0, 0, 1 exactly.
---@param rows number[][] The third may be left out of an affine one.
---@return number[]?
function matrix.inverse(rows)
  local a, b, c = unpack(rows[1])
  local d, e, f = unpack(rows[2])
  local g, h, i = unpack(rows[3] or AFFINE)
  -- stylua: ignore
  local inverse = {
    e * i - f * h, c * h - b * i, b * f - c * e,
    f * g - d * i, a * i - c * g, c * d - a * f,
    d * h - e * g, b * g - a * h, a * e - b * d,
  }
  local determinant = g * inverse[3] + h * inverse[6] + i * inverse[9]
  for k = 1, #inverse do
    inverse[k] = kinds.finite.accept(inverse[k] / determinant)
    if not inverse[k] then
      return nil
    end
  end
  return inverse
end

return matrix
