# The shell in which the manual's `sh` blocks run. The test appends a page's blocks to this file.
set -uo pipefail
failed=0
trap 'echo "$block: a command failed" >&2; failed=1' ERR

scratch=$PWD
export HOME=$scratch/home XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$scratch}
unset DISPLAY WAYLAND_DISPLAY
mkdir "$HOME" && cd "$HOME"

# A sample can run jess, these file tools and the stand-ins below. Any other program fails it.
tools=$(type -P cat cp mkdir mv rm)
PATH=$scratch/no-programs
for tool in $tools; do hash -p "$tool" "${tool##*/}"; done

# Commands that install, download or build something are not run.
cargo() { :; }
sudo() { :; }
examples/run() { :; }
examples/web/run() { :; }
tests/run() { :; }
# Graphviz may not be installed.
dot() { cat; }

# Notes where the block is, and copies in the files that it needs.
start_block() {
	block=$1:$2
	if [ -d "$scratch/fixtures/$2" ]; then cp -R "$scratch/fixtures/$2/." .; fi
}

jess() {
	case ${1:-} in
	view) view_without_window "${@:2}" ;;
	render | profile) draw_quickly "$@" ;;
	*) "$JESS" "$@" ;;
	esac
}

# With no display, `view` stops once it has accepted its arguments. `check` then loads what it would have shown.
view_without_window() {
	local argument arguments=() printed
	printed=$("$JESS" view "$@" 2>&1)
	if [ $? = 2 ]; then
		echo "$printed" >&2
		return 2
	fi
	for argument; do
		case $argument in --no-ui | --events) ;; *) arguments+=("$argument") ;; esac
	done
	if [[ ${arguments[0]:--} == -* ]]; then arguments+=(@jess/techniques/pbr); fi
	"$JESS" check "${arguments[@]}"
}

# Draws at most two frames. Unless the command names a pixel, it draws them small.
draw_quickly() {
	local arguments=() size=(--size 64x36)
	if [[ " $* " == *" --pixel "* ]]; then size=(); fi
	while [ $# -gt 0 ]; do
		if [ "$1" = --frames ]; then
			arguments+=(--frames $(($2 < 2 ? $2 : 2)))
			shift
		elif [[ $1 == --size && ${#size[@]} != 0 && $2 =~ ^[0-9]+x[0-9]+$ ]]; then
			shift
		else
			arguments+=("$1")
		fi
		shift
	done
	"$JESS" "${arguments[@]}" "${size[@]}"
}

