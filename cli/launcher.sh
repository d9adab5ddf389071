# The end of `dist/kenaz`. Before it come the values of $build and $group, `scripts/find-node.sh` and `snapshots.sh`.
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) cli=${self%/*}/cli ;; *) cli=./cli ;; esac

# The store's SQLite binding needs Node-API 10, which came in Node.js 22.14. It crashes on any earlier one.
case ${1:-} in c | multicore | opencl | cuda | check | test | run | eval | repl | -*) least=12 ;; *) least=14 ;; esac

# The packaged app's Electron can stand in for Node.js, but starts slowly and makes no snapshots.
find_electron() {
  for node in "$cli/../../../../kenaz-app" "$cli/../../../../MacOS/Kenaz"; do
    [ -f "$cli/../../../app/package.json" ] && [ -x "$node" ] && export ELECTRON_RUN_AS_NODE=1 && return
  done
}

if find_start; then :
elif find_node 14; then
  found=$node
  make_start </dev/null >/dev/null 2>&1 && find_start || start= node=$found
else
  start=
  find_node $least || find_electron || install_node $least
fi

# The compiler recurses as deep as programs nest. V8 must be told of less stack than the thread really has.
ulimit -S -s 65536 2>/dev/null && stack=60000 || stack=$(($(ulimit -s) * 7 / 8))

# Given extra certificates, Node.js reads all that it knows before it starts. Kenaz needs none; `main.ts` puts this back.
export KENAZ_CERTIFICATES="${NODE_EXTRA_CA_CERTS:-}"
unset NODE_EXTRA_CA_CERTS

if [ -n "$start" ] && [ $stack = 60000 ] && [ -z "${NODE_OPTIONS:-}" ]; then
  if [ -f "$start/$group.blob" ] || make_snapshot </dev/null 2>/dev/null; then
    exec "$node" $snapshot_flags --snapshot-blob="$start/$group.blob" "$cli/start.cjs" "$@"
  fi
fi
exec "$node" --stack-size=$stack "$cli/start.cjs" "$@"
