#!/bin/bash
# A bootstrap action: has this node power off by the deadline, in seconds since 1970.
# EMR ends a cluster that loses its master, and never starts one whose bootstrap action fails,
# so no cluster runs without its timer.
set -eu
deadline=$1
minutes=$(((deadline - $(date +%s)) / 60))
if ((minutes < 0)); then
  minutes=0
fi
sudo shutdown -h "+$minutes"
