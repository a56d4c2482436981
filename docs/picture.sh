#!/bin/sh
# Photographs the real screen for the README: the program of first-walk.md is recorded as it hangs, and rankstep
# shows it in xterm, on a virtual display. It needs an MPI that can run two ranks and, on Debian:
# apt-get install xvfb xauth xterm x11-apps netpbm fonts-dejavu-core
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
go build -o "$work/rankstep" ./cmd/rankstep

sed -n '/^```c file=swap.c$/,/^```$/p' docs/first-walk.md | sed '1d;$d' >"$work/swap.c"
(
	cd "$work"
	mpicc -g swap.c -o swap
	./rankstep record -- mpirun -np 2 ./swap || test -s swap.trace # a run that hangs is a failure
)

cat >"$work/look" <<'END'
*faceName: DejaVu Sans Mono
*faceSize: 12
*internalBorder: 14
*borderWidth: 0
*faintIsRelative: true
*boldColors: false
*background: #1b1e26
*foreground: #d8dce6
*color1: #f07178
*color2: #8fc97a
*color3: #e5c07b
*color4: #6ca6f0
*color5: #c792ea
*color6: #5fc7d4
END

# The screen gets two seconds to settle. Its own window then takes the picture.
XENVIRONMENT="$work/look" LC_ALL=C.UTF-8 NO_COLOR= xvfb-run -a -s '-screen 0 1600x1000x24' \
	xterm -geometry 120x26 -e sh -c '
		(sleep 2; xwd -silent -id "$WINDOWID" -out "$0/screen.xwd"; kill $$) &
		cd "$0" && exec ./rankstep swap.trace -x "finding 1"' "$work"
xwdtopnm -quiet "$work/screen.xwd" | pamdepth 255 | pnmquant -quiet 128 | pnmtopng -compression 9 >docs/screen.png
