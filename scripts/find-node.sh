# Finds a Node.js that is new enough, or installs one. `dist/kenaz` holds a copy of this text.

case ${XDG_CACHE_HOME:-} in /*) kenaz_cache=$XDG_CACHE_HOME/kenaz ;; *) kenaz_cache=${HOME:-/dev/null}/.cache/kenaz ;; esac
node_prefix=$kenaz_cache/tools/node-24

# Whether the program $1 is Node.js 22.$2 or later.
is_new_enough() {
  version=$("$1" --version 2>/dev/null) || return 1
  version=${version#v}
  minor=${version#*.}
  [ "${version%%.*}" -gt 22 ] || { [ "${version%%.*}" -eq 22 ] && [ "${minor%%.*}" -ge "$2" ]; }
}

# Sets $node to Node.js 22.$1 or later, if there is one.
find_node() {
  for node in "${KENAZ_NODE:-}" node "$node_prefix/bin/node"; do
    [ -n "$node" ] && is_new_enough "$node" "$1" && return
  done
  return 1
}

install_node() {
  echo "Kenaz needs Node.js 22.$1 or later. Installing Node.js 24 in $node_prefix" >&2
  rm -rf "$node_prefix"
  mkdir -p "${node_prefix%/*}"
  if command -v micromamba >/dev/null; then
    micromamba create -y -p "$node_prefix" --override-channels -c conda-forge nodejs=24 >/dev/null </dev/null
  elif command -v npm >/dev/null; then
    npm install --global --allow-scripts=node --prefix "$node_prefix" node@24 >&2 </dev/null
  fi
  find_node "$1" && return
  echo "That failed. Install Node.js yourself, and put it on PATH or name it in KENAZ_NODE." >&2
  exit 1
}
