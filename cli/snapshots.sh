# A start-up snapshot suits only one build, in one place, under one Node.js. So each copy of Kenaz makes its own, in a
# "start": a folder with links to that place and that Node.js, a file with the time of the latter, and the snapshots.

# A snapshot loads only under the flags that it was made with. Most of what a short command allocates stays alive, so a
# large nursery spares it copying. The seed of hash tables stays the one drawn when it was made.
snapshot_flags='--stack-size=60000 --min-semi-space-size=32 --no-rehash-snapshot'

# Each pass of the compiler leaves the last one's IR as garbage, so collecting it sooner halves the memory at little cost.
[ "$group" = compiling ] && snapshot_flags="$snapshot_flags --min-semi-space-size=8 --max-semi-space-size=8 \
  --initial-old-space-size=24 --max-old-space-size=16384 --heap-growing-percent=40 --always-sparkplug"

# Sets $start and $node, and starts no process. A checkout's build leaves its start in node_modules.
find_start() {
  for start in "$cli/../../node_modules/.cache/kenaz/starts/$build"-* "$kenaz_cache/starts/$build"-*; do
    node=$start/node
    [ -O "$start" ] && [ "$start/cli" -ef "$cli" ] && [ -x "$node" ] && [ "${KENAZ_NODE:-$node}" -ef "$node" ] &&
      [ -f "$start/node-time" ] && [ ! "$node" -nt "$start/node-time" ] && [ ! "$node" -ot "$start/node-time" ] && return
  done
  return 1
}

# Makes a start for $node, after removing those of copies that are gone or were replaced.
make_start() (
  for old in "$kenaz_cache/starts"/*; do
    case ${old##*/} in "$build"-*) ;; *) [ "$old/cli" -ef "$cli" ] && rm -rf "$old" ;; esac
    [ -L "$old/cli" ] && [ ! -d "$old/cli" ] && rm -rf "$old"
  done
  umask 077
  # What is on PATH may be a version manager's stand-in.
  real_node=$("$node" -p process.execPath) && real_cli=$(readlink -f "$cli") || return
  key=$({ ls -l "$real_node" && echo "$real_cli"; } | cksum) && start=$kenaz_cache/starts/$build-${key%% *} &&
    mkdir -p "$start" && ln -sfn "$real_cli" "$start/cli" && ln -sfn "$real_node" "$start/node" &&
    touch -r "$real_node" "$start/node-time"
)

# Makes the snapshot of $group. If Node.js cannot, its complaint is kept, and it is not asked again.
make_snapshot() (
  [ -s "$start/$group.failed" ] && return 1
  partial=$start/$group.$$
  trap 'rm -f "$partial" "$partial.log"' EXIT
  trap exit INT TERM HUP
  "$node" $snapshot_flags --no-lazy --no-warnings --snapshot-blob="$partial" --build-snapshot \
    "$cli/snapshot.cjs" "$(readlink -f "$cli")/code" "$group" >"$partial.log" 2>&1 &&
    sync "$partial" && mv "$partial" "$start/$group.blob" && return
  mv "$partial.log" "$start/$group.failed"
  return 1
)
