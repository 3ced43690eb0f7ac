local files = require "spec.support.files"
local gi = require "gpuimg"

describe("gi.batch", function()
  local path = files.scratch(before_each, after_each)

  -- File i holds the one pixel i.
  local function numbered(count)
    local paths = {}
    for i = 1, count do
      paths[i] = path(i .. ".pgm", "P2 1 1 255 " .. i)
    end
    return paths
  end
  local function pixel(image)
    return image:get(0, 0)
  end
  local function pixel_of(name)
    return pixel(gi.load(path(name)))
  end

  it("calls in order, returns what is not nil, and has saved everything", function()
    local paths, seen = numbered(60), 0
    local results, named = gi.batch(path "*.pgm", function(image, file)
      seen = seen + 1
      assert.same({ seen, paths[seen] }, { pixel(image), file })
      if seen == 5 then
        collectgarbage()
      end
      image:save(path("out/" .. seen .. ".png"))
      if seen % 30 == 0 then
        return seen == 60
      end
    end)
    assert.same({ { false, true }, { paths[30], paths[60] } }, { results, named })
    assert.equal("60\n", (files.shell("ls -A " .. path "out" .. " | wc -l")))
    for i = 1, 60 do
      assert.equal(i, pixel_of("out/" .. i .. ".png"))
    end
  end)

  it("refuses a pattern that matches nothing, but not an empty list", function()
    assert.error_matches(function()
      gi.batch(path "*.png", print)
    end, "no file matches")
    assert.same({ {}, {} }, { gi.batch({}, print) })
    assert.error_matches(function()
      gi.batch({ 5 }, print)
    end, "paths")
  end)

  it("goes on after a file fails to load, process or save", function()
    local paths, failures = numbered(5), {}
    path("2.pgm", "P2 1")
    local results = gi.batch(paths, function(image)
      if pixel(image) == 3 then
        error("no good")
      end
      image:save(pixel(image) == 4 and path "1.pgm/a.png" or path "a.png")
      return pixel(image)
    end, {
      on_error = function(file, message)
        failures[file] = message
      end,
    })
    assert.same({ 1, 5 }, results)
    assert.matches("truncated", failures[paths[2]])
    assert.matches("batch_spec.lua:%d+: no good", failures[paths[3]])
    assert.matches("Not a directory", failures[paths[4]])
    assert.equal(5, pixel_of "a.png")
  end)

  it("reports failures and raises at the end", function()
    numbered(3)
    path("1.pgm", "")
    local output, status = files.run(("gi.batch(%q, function(img) print(img:get(0, 0)) end)"):format(path "*"))
    assert.equal(1, status)
    assert.matches("1.pgm: the file is empty\n", output)
    assert.matches("2\n3\n", output)
    assert.matches("1 of 3 files failed", output)
  end)

  it("behaves as a plain loop where files are saved and read again", function()
    local paths = numbered(3)
    local slow = gi.noise(1500, 1500)
    local results = gi.batch({ paths[1], paths[2], paths[1], path "new/../new/4.pgm" }, function(image)
      slow:save(path "./log.png")
      image:save(path "log.png")
      assert.equal(pixel(image), pixel_of "log.png")
      for _, name in ipairs { "1.pgm", "2.pgm", "new/4.pgm" } do
        gi.from_table { { pixel(image) + 10 } }:save(path(name))
      end
      return pixel(image)
    end)
    assert.same({ 1, 11, 21, 31 }, results)
  end)

  it("nests, and saves at once again after on_error has raised", function()
    local paths = numbered(2)
    assert.same({ { 1, 2 }, { 1, 2 } }, (gi.batch(paths, function()
      return (gi.batch(paths, pixel))
    end)))
    assert.has_error(function()
      gi.batch(paths, error, {
        on_error = function()
          error("stop")
        end,
      })
    end, "stop")
    assert.error_matches(function()
      gi.new(1, 1):save(path "1.pgm/a.png")
    end, "Not a directory")
  end)

  it("finishes its saves when the script exits", function()
    numbered(1)
    files.run(("gi.batch(%q, function() gi.noise(2000, 2000):save %q os.exit(0) end)"):format(path "*", path "a.png"))
    assert.equal(2000, gi.load(path "a.png").width)
  end)

  it("takes no more memory for more files", function()
    gi.new(1024, 1024):save(path "a.pgm")
    local function peak_mebibytes(count)
      return tonumber((files.run(
        ([[
        local paths = {}
        for i = 1, %d do paths[i] = %q end
        gi.batch(paths, function(img) img:save %q end)
        print(io.open("/proc/self/status"):read("*a"):match("VmRSS:%%s*(%%d+)") / 1024)
      ]]):format(count, path "a.pgm", path "b.png"),
        "--device cpu --threads 2 --memory-limit 16M"
      )))
    end
    assert.is_true(peak_mebibytes(200) < peak_mebibytes(30) + 40)
  end)

  it("draws a bar on a terminal only", function()
    numbered(2)
    local command = files.command(("gi.batch(%q, function() end)"):format(path "*"))
    assert.equal("", (files.shell(command)))
    assert.matches(
      "1/2 .* files/s .* left",
      (files.shell("script -qec " .. files.quote(command) .. " /dev/null </dev/null"))
    )
  end)

  it("takes its bar away at Ctrl-C", function()
    if select(2, files.shell("command -v tmux")) ~= 0 then
      return pending("needs tmux")
    end
    numbered(2)
    local script = path("a.lua", 'require("gpuimg").batch("[12].*", function(_, name) while name > "2" do end end)')
    local terminal = require "spec.support.terminal"(path(), files.quote(script))
    finally(function()
      terminal:close()
    end)
    terminal:expect(" left")
    terminal:press("C-c")
    terminal:expect("status 130")
  end)

  describe("with shards", function()
    local function share(options, prefix, batch_options)
      numbered(7)
      local script = "print(table.concat(gi.batch(%q, function(img) return img:get(0, 0) end, %s), ' '))"
      return files.run(script:format(path "*", batch_options or "{}"), "--device cpu " .. options, prefix)
    end

    it("takes every Nth file", function()
      assert.equal("1 4 7\n", (share("--shard 0/3")))
      assert.equal("3 6\n", (share("--shard 2/3")))
      assert.same({ "\n", 0 }, { share("--shard 8/9") })
      assert.equal("1 2 3 4 5 6 7\n", (share("--shard 2/3", "", "{shard = false}")))
      assert.equal("2\t3\n", (files.run("print(gi.shard())", "--shard 2/3")))
    end)

    it("refuses a share that does not exist", function()
      for _, text in ipairs { "3/3", "1", "-1/2", "0/0", "a/b", "auto" } do
        local output, status = share("--shard " .. text, "env -u OMPI_COMM_WORLD_RANK -u PMI_RANK -u SLURM_PROCID")
        assert.equal(2, status)
        assert.matches("shard", output)
      end
    end)

    it("asks srun, but MPI first", function()
      local slurm = "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=1"
      assert.equal("2 4 6\n", (share("--shard auto", slurm)))
      assert.equal("4\n", (share("--shard auto", slurm .. " PMI_RANK=3 PMI_SIZE=4")))
      -- An sbatch script has these without being one of several tasks.
      assert.equal(2, select(2, share("--shard auto", "SLURM_PROCID=0 SLURM_NTASKS=4")))
    end)

    if not files.shell("mpirun --version"):find("Open MPI") then
      return pending("needs Open MPI")
    end

    it("covers each file once under mpirun", function()
      local lines = {}
      for line in share("--shard auto", "mpirun --allow-run-as-root --oversubscribe -n 3"):gmatch("[%d ]+\n") do
        lines[#lines + 1] = line
      end
      table.sort(lines)
      assert.same({ "1 4 7\n", "2 5\n", "3 6\n" }, lines)
    end)
  end)
end)
