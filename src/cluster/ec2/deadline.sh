#!/bin/bash
# Ends this instance at the time given, in seconds since 1970. It was launched so that a shutdown
# terminates it. The time is absolute, so a reboot does not put it off.
while (($(date +%s) < $1)); do
  sleep 1
done
shutdown -h now
