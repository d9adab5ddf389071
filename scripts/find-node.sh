# Finds a Node.js that is new enough, and installs one if there is none. `dist/kenaz` holds a copy of this text.

# Whether the program $1 is Node.js 22.$2 or later.
is_new_enough() {
  version=$("$1" --version 2>/dev/null) || return 1
  version=${version#v}
  minor=${version#*.}
  [ "${version%%.*}" -gt 22 ] || { [ "${version%%.*}" -eq 22 ] && [ "${minor%%.*}" -ge "$2" ]; }
}

# Sets $node to Node.js 22.$1 or later. $2 is a place to try first.
find_node() {
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/kenaz/tools/node-24
  for node in "${KENAZ_NODE:-}" "${2:-}" node "$prefix/bin/node"; do
    [ -n "$node" ] && is_new_enough "$node" "$1" && return
  done
  echo "Kenaz needs Node.js 22.$1 or later. Installing Node.js 24 in $prefix" >&2
  rm -rf "$prefix"
  mkdir -p "${prefix%/*}"
  if command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge nodejs=24 >&2 </dev/null
  elif command -v npm >/dev/null; then
    npm install --global --allow-scripts=node --prefix "$prefix" node@24 >&2 </dev/null
  fi
  is_new_enough "$node" "$1" && return
  echo "That failed. Install Node.js yourself, and put it on PATH or name it in KENAZ_NODE." >&2
  exit 1
}
