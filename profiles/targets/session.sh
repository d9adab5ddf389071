# The far end of a connection: see connection.ts. It needs a POSIX shell, coreutils and setsid.
# It is given $mark, $folder and $patience. It ends, and takes its job along, when its input does or falls silent.

for tool in setsid timeout; do
  command -v $tool > /dev/null || { echo "The host has no $tool." >&2; exit; }
done
store=${folder:-${XDG_CACHE_HOME:-$HOME/.cache}/kenaz/remote}
(umask 077 && mkdir -p -- "$store/files") && store=$(CDPATH= cd -- "$store" && pwd) || exit
# The tracers are loaded from the scratch folder, and LD_PRELOAD cannot hold a space or a colon.
case $TMPDIR in *[\ :]* | [!/]* | "") temporary=/tmp ;; *) temporary=$TMPDIR ;; esac
scratch=$(mktemp -d "$temporary/kenaz-XXXXXX") || exit

# Descriptor 4 stands for standard error, to keep out what shells say of the processes that they lose.
exec 4>&2 2> /dev/null
words='
  next() { printf "%s%s next\n" "$mark" "$job"; }
  tell() { printf "%s%s %s\n" "$mark" "$job" "$1"; printf "%s%s %s\n" "$mark" "$job" "$1" >&4; }'
eval "$words"

# A job leads a process group, and its script is emptied as it ends, since the group's number may then be used again.
run() {
  job=$1
  printf '%s\n' "$2" 2>&4 > "$scratch/job" || exit
  tell begin
  setsid sh -c "$words"'
    mark=$1 job=$2 store=$3 scratch=$4
    trap : TERM
    (. "$scratch/job") 2>&4 4>&-
    status=$?
    : > "$scratch/job"
    tell $status
    kill -s KILL 0' sh "$mark" "$job" "$store" "$scratch" < /dev/null &
  group=$!
}

# A job that is killed cannot say so itself.
signal() {
  [ -s "$scratch/job" ] || return
  kill -s "$1" -- "-$group"
  [ "$1" = KILL ] || return
  kill -s KILL "$group"
  wait "$group"
  : > "$scratch/job"
  tell 137
}

receive() {
  job=$1
  tell begin
  head -c "$2" 2>&4 > "$store/files/$mark-$job" || exit
  tell 0
}

trap 'trap "" PIPE; signal KILL > /dev/null 4>&1; rm -rf "$scratch" "$store/files/$mark"-*' EXIT
trap exit HUP INT PIPE TERM
find "$store/files" -type f -mtime +7 -exec rm -f {} + < /dev/null > /dev/null 4>&- &

# Only a line with the mark is an order, so that no part of a file is ever taken for one.
while order=$(timeout "$patience" sh -c 'read -r line && printf %s "$line"') && [ "${order%% *}" = "$mark" ]; do
  eval "${order#* }"
done
