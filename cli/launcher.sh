# The end of `dist/kenaz`. The build puts `scripts/find-node.sh` and the values of $built_* and $snapshot* before it.
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) cli=${self%/*}/cli ;; *) cli=./cli ;; esac

# The store's SQLite binding needs Node-API 10, which came in Node.js 22.14. It crashes on any earlier one.
case ${1:-} in c | multicore | opencl | cuda | check | test | run | eval | repl | -*) least=12 ;; *) least=14 ;; esac

# Asking Node.js for its version is slow. A file with the time of the one that built this is that same one.
node=$built_with
[ -z "${KENAZ_NODE:-}" ] && [ -x "$node" ] && [ ! "$node" -nt "$cli/node-time" ] && [ ! "$node" -ot "$cli/node-time" ] ||
  { snapshots= && find_node $least "$built_with"; }

# The compiler recurses as deep as programs nest. V8 must be told of less stack than the thread really has.
ulimit -S -s 65536 2>/dev/null && stack=60000 || stack=$(($(ulimit -s) * 7 / 8))

# Given extra certificates, Node.js reads all that it knows before it starts. Kenaz needs none; `main.ts` puts this back.
export KENAZ_CERTIFICATES="${NODE_EXTRA_CA_CERTS:-}"
unset NODE_EXTRA_CA_CERTS

# A snapshot suits only the Node.js that made it, with the same flags, and holds the paths of this build.
if [ $stack = 60000 ] && [ -z "${NODE_OPTIONS:-}" ] && [ "$cli" -ef "$built_in" ] && [ -d "$snapshots" ]; then
  snapshot=$snapshots/others.blob
  case ${1:-} in *[!a-z-]*) ;; *) [ -f "$snapshots/${1:-}" ] && snapshot=$snapshots/$1 ;; esac
  exec "$node" $snapshot_flags --snapshot-blob="$snapshot" "$cli/start.cjs" "$@"
fi
exec "$node" --stack-size=$stack "$cli/start.cjs" "$@"
