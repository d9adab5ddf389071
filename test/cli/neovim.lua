-- Works on main.fut through Neovim's own client, and prints what it saw as JSON.
local patience = 60000
local seen = {}

local function await(condition)
  assert(vim.wait(patience, condition, 10), "timed out")
end

local function edit()
  local id = vim.lsp.start_client({ cmd = { vim.env.KENAZ, "lsp" }, root_dir = vim.fn.getcwd() })
  local main = vim.api.nvim_get_current_buf()
  vim.lsp.buf_attach_client(main, id)
  local client = vim.lsp.get_client_by_id(id)

  local function send(method, extra)
    local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), extra or {})
    return client.request_sync(method, params, patience, main)
  end
  local function ask(method, line, column, extra)
    vim.api.nvim_win_set_cursor(0, { line, column })
    return send("textDocument/" .. method, extra).result
  end
  local function each(list, field)
    return vim.tbl_map(function(item) return item[field] end, list)
  end
  local function at(line, character)
    return { line = line - 1, character = character }
  end

  await(function() return #vim.diagnostic.get(main) > 0 end)
  seen.diagnostics = vim.tbl_map(function(found)
    return (found.lnum + 1) .. ":" .. (found.col + 1) .. " " .. found.message
  end, vim.diagnostic.get(main))
  seen.hover = ask("hover", 4, 10).contents.value
  seen.completions = each(ask("completion", 5, 6), "label")
  seen.signature = ask("signatureHelp", 4, 14).signatures[1].label
  local definition = ask("definition", 4, 10)
  seen.definition = { vim.fn.fnamemodify(vim.uri_to_fname(definition.uri), ":t"), definition.range.start.line + 1 }
  seen.references = #ask("references", 4, 10, { context = { includeDeclaration = true } })
  seen.symbols = each(ask("documentSymbol", 1, 0), "name")
  seen.folds = ask("foldingRange", 1, 0)

  vim.api.nvim_buf_set_text(main, 4, 6, 4, 7, {})
  await(function() return #vim.diagnostic.get(main) == 0 end)
  seen.hints = each(ask("inlayHint", 1, 0, { range = { start = at(1, 0), ["end"] = at(6, 0) } }), "label")

  local function apply(change) vim.lsp.util.apply_workspace_edit(change, "utf-16") end
  apply(ask("codeAction", 4, 6, { range = { start = at(4, 6), ["end"] = at(4, 6) }, context = {} })[1].edit)
  vim.lsp.util.apply_text_edits(ask("formatting", 1, 0), main, "utf-16")
  vim.api.nvim_win_set_cursor(0, { 4, 16 })
  seen.refusal = send("textDocument/rename", { newName = "if" }).err.message
  apply(ask("rename", 4, 16, { newName = "double" }))
  vim.cmd("silent wall")
  for _ = 1, 2 do send("workspace/executeCommand", ask("codeLens", 1, 0)[1].command) end
  vim.cmd("silent wall")
  io.stdout:write(vim.json.encode(seen))
end

local ok, failure = pcall(edit)
if not ok then io.stderr:write(tostring(failure)) end
vim.cmd("qall!")
