---@meta gpuimg.core
-- The C functions of runtime/bind. They trust their callers to have checked the user's arguments.

---@alias gpuimg.Type "bit"|"u8"|"i8"|"u16"|"i16"|"u32"|"i32"|"f32"|"f64"
---@alias gpuimg.Border "replicate"|"reflect"|"wrap"|number
---@alias gpuimg.Operand gpuimg.Image|number|number[]

---@class gpuimg.Image
---@field width integer
---@field height integer
---@field channels integer
---@field type gpuimg.Type
---@field [string] fun(...): ...
---@operator add(gpuimg.Operand): gpuimg.Image
---@operator sub(gpuimg.Operand): gpuimg.Image
---@operator mul(gpuimg.Operand): gpuimg.Image
---@operator div(gpuimg.Operand): gpuimg.Image
---@operator mod(gpuimg.Operand): gpuimg.Image
---@operator pow(gpuimg.Operand): gpuimg.Image
---@operator unm: gpuimg.Image

---@class gpuimg.core
---@field version string
---@field metatable fun(): table
---@field share fun(img: gpuimg.Image): gpuimg.Image Another handle on the same image.
---@field free fun(img: gpuimg.Image)
---@field constant fun(w: integer, h: integer, channels: integer, type: gpuimg.Type, value: number): gpuimg.Image
---@field coordinates fun(w: integer, h: integer): gpuimg.Image, gpuimg.Image
---@field formula fun(name: string, operand_type: gpuimg.Type, ...: gpuimg.Image|number|nil): gpuimg.Image
---@field cast fun(img: gpuimg.Image, type: gpuimg.Type): gpuimg.Image
---@field cast_number fun(value: number, type: gpuimg.Type): number
---@field pick fun(narrow: gpuimg.Image, channel: integer): gpuimg.Image
---@field join fun(a: gpuimg.Image, b: gpuimg.Image): gpuimg.Image The result must be narrow.
---@field get fun(img: gpuimg.Image, x: integer, y: integer): number|number[]
---@field to_table fun(img: gpuimg.Image): table
---@field from_table fun(rows: table, w: integer, h: integer, channels: integer, type: gpuimg.Type): gpuimg.Image
---@field to_bytes fun(img: gpuimg.Image): string
---@field from_bytes fun(data: any, w: integer, h: integer, channels: integer, type: gpuimg.Type): gpuimg.Image
---@field eval fun(...: gpuimg.Image): ...: gpuimg.Image
---@field explain fun(img: gpuimg.Image): string
---@field sync fun()
---@field device fun(): string, string, number, string? Kind, name, memory limit, kernel cache.
---@field stats fun(): table<string, number>
---@field clock fun(): number
---@field set fun(setting: string, text: string)
---@field configure fun()
---@field forest_size fun(mask: gpuimg.Image): integer, integer Of the image that `count_objects` makes.
---@field region_size fun(): integer The samples in a row of the table that `measure_regions` makes.
---@field visit_regions fun(table: gpuimg.Image, floats: boolean, visit: function, state: table)
local core = {}

---out(x, y) = img(x + left, y + top)
---@param img gpuimg.Image
---@param left integer
---@param top integer
---@param width integer
---@param height integer
---@param border? gpuimg.Border
---@return gpuimg.Image
function core.view(img, left, top, width, height, border) end

---The result of an OPERATION. Without a shape, it has that of the first input.
---@param name string
---@param inputs gpuimg.Image[]
---@param parameters table<string, number|boolean|number[]>
---@param width? integer
---@param height? integer
---@param channels? integer
---@param type? gpuimg.Type
---@return gpuimg.Image
function core.apply(name, inputs, parameters, width, height, channels, type) end

---One pass of an erosion or a dilation: see runtime/ops/morphology/pass.h.
---@param operation string
---@param img gpuimg.Image
---@param earlier? gpuimg.Image
---@param dilate boolean
---@param width integer
---@param height integer
---@param step integer
---@param ... integer x, y, width and height of each box.
---@return gpuimg.Image
function core.erode(operation, img, earlier, dilate, width, height, step, ...) end

return core
