# The end of `dist/kenaz`. The build puts `scripts/find-node.sh` and a value for $built_with before it.
find_node 12 "$built_with"

self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac

# The compiler recurses as deep as programs nest. V8 must be told of less stack than the thread really has.
ulimit -S -s 65536 2>/dev/null && stack=60000 || stack=$(($(ulimit -s) * 7 / 8))

exec "$node" --stack-size=$stack "${self%/*}/cli/start.cjs" "$@"
