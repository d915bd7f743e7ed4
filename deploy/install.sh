#!/usr/bin/env bash
# Installs kinecoach from this checkout on Debian 12 or Ubuntu 24.04 and later. Run it again to
# upgrade: settings and data stay, and the version that runs changes only once the new one works.
#
#   sudo deploy/install.sh device | webcam | monitor | uninstall
#
# With ROOT=/some/folder, files go under that folder and the system is left alone.
set -euo pipefail
role=${1:-} root=${ROOT:-}
here=$(cd "$(dirname "$0")" && pwd)
home=$root/opt/kinecoach units=$root/etc/systemd/system
settings=$root/etc/kinecoach/settings.toml rules=$root/etc/udev/rules.d/99-kinecoach.rules

system() { [ -n "$root" ] || "$@"; }

screen="alsa-utils chromium espeak-ng mesa-utils xauth xserver-xorg"
case $role in
  device) extras=kinect,monitor packages="$screen g++ python3-dev" services="serve screen" ;;
  webcam) extras=video,monitor packages=$screen services="serve screen" ;;
  monitor) extras=postgres packages="" services=monitor ;;
  uninstall) ;;
  *) echo "usage: $0 device | webcam | monitor | uninstall" >&2; exit 2 ;;
esac
if [ -z "$root" ] && [ "$(id -u)" != 0 ]; then echo "run this with sudo" >&2; exit 2; fi

if [ "$role" = uninstall ]; then
  for unit in "$units"/kinecoach-*.service; do
    if [ -e "$unit" ]; then system systemctl disable --now "$(basename "$unit")"; rm "$unit"; fi
  done
  rm -rf "$home" "$rules" "$root/usr/local/bin/kinecoach"
  system systemctl daemon-reload
  echo "Removed. Settings stay in $root/etc/kinecoach, and data in $root/var/lib/kinecoach."
  exit
fi
if [ "$role" = device ] && [ ! -e /usr/include/k4a/k4a.h ] && [ -z "${CPATH:-}" ]; then
  echo "pyk4a is built against libk4a: install its headers first (see docs/deploying.md)" >&2
  exit 2
fi

system apt-get update -qq
# shellcheck disable=SC2086  # a list of words
system apt-get install -y -qq python3-venv $packages
if [ -z "$root" ]; then
  for group in plugdev render; do groupadd --system --force "$group"; done
  id kinecoach >/dev/null 2>&1 ||
    useradd --system --user-group --home-dir /var/lib/kinecoach --shell /usr/sbin/nologin kinecoach
fi
mkdir -p "$home" "$units" "$root/usr/local/bin" "$(dirname "$rules")" "$root/var/lib/kinecoach"

# A machine can be both a device and the monitor, so what was installed before is kept.
extras=$(echo "$extras,$(cat "$home/extras" 2>/dev/null || true)" | tr , '\n' | grep . | sort -u | paste -sd,)
release=$(mktemp -d "$home/release-XXXXXX")
trap 'rm -rf "$release"' EXIT
chmod 755 "$release"
"${PYTHON:-python3}" -m venv "$release"
"$release/bin/pip" install --quiet "$here/..[$extras]"
"$release/bin/kinecoach" --version
if [ "$role" != monitor ] && [ ! -e "$root/var/lib/kinecoach/tracker/NOTICE" ]; then
  "$release/bin/kinecoach" export tracker -o "$root/var/lib/kinecoach/tracker"
fi
trap - EXIT
ln -sfn "$(basename "$release")" "$home/next" && mv -T "$home/next" "$home/current"
echo "$extras" >"$home/extras"
ln -sfn /opt/kinecoach/current/bin/kinecoach "$root/usr/local/bin/kinecoach"

if [ ! -e "$settings" ]; then
  install -d -m 750 "$(dirname "$settings")"
  install -m 640 "$here/settings.toml" "$settings"
  [ "$role" != webcam ] || sed -i 's/^# source = "kinect" .*/source = "webcam"/' "$settings"
fi
system chgrp -R kinecoach /etc/kinecoach
system chown -R kinecoach: /var/lib/kinecoach
if [ "$role" != monitor ]; then
  install -m 644 "$here/99-kinecoach.rules" "$rules"
  install -m 644 "$here/systemd/kinecoach-display.service" "$units"
  system udevadm control --reload
  system udevadm trigger --subsystem-match=usb
fi
for service in $services; do install -m 644 "$here/systemd/kinecoach-$service.service" "$units"; done
system systemctl daemon-reload
system systemctl try-restart kinecoach-serve.service kinecoach-monitor.service 2>/dev/null || true
for service in $services; do system systemctl enable --now "kinecoach-$service.service"; done
find "$home" -maxdepth 1 -name 'release-*' ! -path "$release" -exec rm -rf {} +
echo "Installed. The settings are in $settings."
