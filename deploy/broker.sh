#!/usr/bin/env bash
# Keeps a Mosquitto's certificates and logins.
#
#   deploy/broker.sh init HOST     the name or address at which devices reach the broker
#   deploy/broker.sh enrol ID      a folder to copy to /etc/kinecoach on that device
#   deploy/broker.sh revoke ID
#
# FOLDER holds the broker's files; BUNDLES gets the devices' folders. RELOAD tells the broker.
set -euo pipefail
umask 077
here=$(cd "$(dirname "$0")" && pwd)
folder=$(realpath -m "${FOLDER:-/etc/mosquitto/kinecoach}") bundles=${BUNDLES:-enrolled}
port=${PORT:-8883} name=${2:-}

fail() { echo "$*" >&2; exit 2; }

publish() {
  # Mosquitto reads these after it has given up root. The authority's key stays root's.
  if [ "$(id -u)" = 0 ]; then
    chown "${OWNER:-mosquitto}" "$folder" "$folder"/{acl,passwords,server.crt,server.key,mosquitto.conf}
  fi
  ${RELOAD:-systemctl reload mosquitto} || echo "Now reload or start Mosquitto." >&2
}

enrol() {
  local bundle=$bundles/$1 password
  password=$(openssl rand -hex 24)
  # By way of a file, since anyone can read a command line.
  echo "$1:$password" >"$folder/passwords.new"
  mosquitto_passwd -U "$folder/passwords.new"
  awk -F: -v user="$1" '$1 "" != user ""' "$folder/passwords" >>"$folder/passwords.new"
  mv "$folder/passwords.new" "$folder/passwords"
  mkdir -p "$bundle"
  echo "$password" >"$bundle/password"
  cp "$folder/ca.crt" "$bundle"
  {
    printf '[broker]\nurl = "%s"\nusername = "%s"\n' "$(cat "$folder/url")" "$1"
    printf 'password_file = "/etc/kinecoach/password"\nca_file = "/etc/kinecoach/ca.crt"\n'
    [ "$1" = _monitor ] || printf '\n[device]\nid = "%s"\n' "$1"
  } >"$bundle/settings.toml"
  chmod 640 "$bundle"/*
  echo "Copy the files in $bundle to /etc/kinecoach there, for the group kinecoach."
}

init() {
  [[ $name =~ ^[A-Za-z0-9.-]+$ ]] || fail "give the broker's host name or IPv4 address"
  [ ! -e "$folder/ca.key" ] || fail "$folder is set up already"
  local kind=DNS key=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3650)
  [[ ! $name =~ ^[0-9.]+$ ]] || kind=IP
  mkdir -p "$folder"
  openssl req -x509 "${key[@]}" -subj "/CN=kinecoach authority" -addext keyUsage=critical,keyCertSign \
    -keyout "$folder/ca.key" -out "$folder/ca.crt" 2>/dev/null
  openssl req -x509 "${key[@]}" -subj /CN=broker -CA "$folder/ca.crt" -CAkey "$folder/ca.key" \
    -addext basicConstraints=CA:FALSE -addext "subjectAltName=$kind:$name,DNS:broker,DNS:localhost" \
    -keyout "$folder/server.key" -out "$folder/server.crt" 2>/dev/null
  echo "mqtts://$name:$port" >"$folder/url"
  cp "$here/mosquitto/acl" "$folder"
  sed "s|@FOLDER@|${SEEN_AS:-$folder}|; s|@LISTENER@|$port${BIND:+ $BIND}|" \
    "$here/mosquitto/mosquitto.conf" >"$folder/mosquitto.conf"
  touch "$folder/passwords"
  enrol _monitor
  if [ -z "${FOLDER:-}" ]; then
    ln -sf "$folder/mosquitto.conf" /etc/mosquitto/conf.d/kinecoach.conf
    RELOAD=${RELOAD:-systemctl restart mosquitto}
  fi
}

case ${1:-} in
  init) init ;;
  enrol | revoke)
    [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$ ]] || fail "an id is letters, digits, . _ and -"
    [ -e "$folder/passwords" ] || fail "run '$0 init HOST' first"
    if [ "$1" = enrol ]; then
      enrol "$name"
    else
      cut -d: -f1 "$folder/passwords" | grep -qxF "$name" || fail "$name is not enrolled"
      mosquitto_passwd -D "$folder/passwords" "$name"
      echo "$name can no longer connect."
    fi ;;
  *) fail "usage: $0 init HOST | enrol ID | revoke ID" ;;
esac
publish
