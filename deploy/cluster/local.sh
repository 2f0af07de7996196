#!/usr/bin/env bash
# Runs three NATS servers and three nodes on loopback, in a directory, until it is interrupted.
# "make cluster" calls it, and names the server in NATS_SERVER.
set -euo pipefail
dir=${1:?name a directory}
here=$(dirname "$0")

fail() { echo "$0: $*" >&2 && exit 1; }

nats=$(command -v "${NATS_SERVER:-nats-server}") || fail 'there is no nats-server: run "make cluster", which builds one'
# Otherwise the nodes would join whatever NATS is there.
for port in 808{1,2,3} 1422{1,2,3} 1622{1,2,3}; do
  if (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then fail "port $port is in use: is the cluster running already?"; fi
done

# Only a new cluster gets new stores. A node that has lost its directory later refuses to start.
commentd=$here/../../bin/commentd
mkdir -p "$dir"
if [ -z "$(ls -A "$dir")" ]; then
  for i in 1 2 3; do "$commentd" init --data "$dir/node-$i"; done
fi

# All nodes need the same secrets.
for secret in admin-token site-secret; do
  [ -s "$dir/$secret" ] || (umask 077 && od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$dir/$secret")
done
COMMENTD_ADMIN_TOKEN=$(cat "$dir/admin-token") COMMENTD_SITE_SECRET=$(cat "$dir/site-secret")
export COMMENTD_ADMIN_TOKEN COMMENTD_SITE_SECRET

stop() { kill "$@" 2>/dev/null || true; for pid; do wait "$pid" || true; done; }
servers=() nodes=()
trap 'set +u; stop "${nodes[@]}"; stop "${servers[@]}"' EXIT

# Each gets a process group of its own, which Ctrl-C does not reach: a second signal could cut a node's last checkpoint short.
set -m
for i in 1 2 3; do
  "$nats" --config "$here/nats.conf" --name "nats-$i" --addr 127.0.0.1 --port "1422$i" --store_dir "$dir/nats-$i" \
    --cluster_name commentd --cluster "nats://127.0.0.1:1622$i" --routes nats://127.0.0.1:16221,nats://127.0.0.1:16222,nats://127.0.0.1:16223 \
    2>"$dir/nats-$i.log" &
  servers+=($!)
  echo "nats-$i is process $!, and logs to $dir/nats-$i.log"
done
for i in 1 2 3; do
  "$commentd" serve --no-create --data "$dir/node-$i" --listen "127.0.0.1:808$i" --demo \
    --cluster nats://127.0.0.1:14221,nats://127.0.0.1:14222,nats://127.0.0.1:14223 --node "node-$i" 2>"$dir/node-$i.log" &
  nodes+=($!)
  echo "node-$i is process $!, and logs to $dir/node-$i.log"
done
set +m

is_ready() (
  exec 3<>"/dev/tcp/127.0.0.1/$1" && printf 'GET /readyz HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3 && read -r _ status _ <&3 && [ "$status" = 200 ]
) 2>/dev/null

echo "Waiting for NATS to elect its leaders, which takes about ten seconds."
for i in 1 2 3; do
  until is_ready "808$i"; do
    kill -0 "${nodes[i - 1]}" 2>/dev/null || fail "node-$i has stopped: $(tail -n 1 "$dir/node-$i.log")"
    [ "$SECONDS" -lt 90 ] || fail "node-$i is not ready: $(tail -n 1 "$dir/node-$i.log")"
    sleep 0.2
  done
  echo "node-$i is ready at http://127.0.0.1:808$i/"
done
echo "The console is at /admin/ on each, and its token is in $dir/admin-token. Ctrl-C stops them all."
wait
