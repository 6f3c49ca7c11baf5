-- Runs the Lua of docs/editors.md as it is printed, with `memssa` on PATH:
--
--     nvim --headless --clean -n -l tests/neovim/setup.lua

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(loadstring(manual:match("```lua\n(.-)```")))()

local function eventually(what, expected, look)
  local found
  vim.wait(30000, function()
    found = look()
    return vim.deep_equal(found, expected)
  end, 20)
  assert(vim.deep_equal(found, expected), what .. ": " .. vim.inspect(found))
  print("ok: " .. what)
end

--- The hints as Neovim draws them, by line.
local function drawn_hints()
  vim.cmd("redraw!")
  local namespace = vim.api.nvim_create_namespace("nvim.lsp.inlayhint")
  local hints = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })) do
    local text = vim.iter(mark[4].virt_text):map(function(chunk) return chunk[1] end):join("")
    table.insert(hints, (mark[2] + 1) .. text)
  end
  return hints
end

-- A file that starts with `define` is one that Neovim takes for lex. The accent tests the encoding.
local file = vim.fn.tempname() .. ".ll"
vim.fn.writefile({
  'define i32 @f(ptr %"é") {',
  '  store i32 1, ptr %"é"',
  '  %v = load i32, ptr %"é"',
  "  ret i32 %v",
  "}",
}, file)
vim.cmd.edit(file)
local first = "2 1 = MemoryDef(liveOnEntry)->liveOnEntry"
eventually("hints, with the setting", { first, "3 MemoryUse(1)" }, drawn_hints)

vim.api.nvim_buf_set_lines(0, 2, 2, true, { '  store i32 2, ptr %"é"' })
eventually("hints after an edit", { first, "3 2 = MemoryDef(1)->1", "4 MemoryUse(2)" }, drawn_hints)

vim.api.nvim_win_set_cursor(0, { 4, 8 })
vim.cmd.normal("K")
eventually("the hover quotes the store", true, function()
  local window = vim.b.lsp_floating_preview
  local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  return table.concat(lines or {}, " "):find("store i32 2", 1, true) ~= nil
end)

vim.cmd.normal(vim.keycode("<C-]>"))
eventually("Ctrl+] goes to the defining access", { 3, 2 }, function()
  return vim.api.nvim_win_get_cursor(0)
end)
