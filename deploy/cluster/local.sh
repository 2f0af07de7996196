#!/usr/bin/env bash
# Runs three NATS servers and three nodes on loopback, in a directory, until it is interrupted.
# "make cluster" calls it, and names the server in NATS_SERVER.
set -euo pipefail
dir=${1:?name a directory}
here=$(dirname "$0")
mkdir -p "$dir"

# All nodes need the same secrets.
for secret in admin-token site-secret; do
  [ -s "$dir/$secret" ] || (umask 077 && od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$dir/$secret")
done
COMMENTD_ADMIN_TOKEN=$(cat "$dir/admin-token") COMMENTD_SITE_SECRET=$(cat "$dir/site-secret")
export COMMENTD_ADMIN_TOKEN COMMENTD_SITE_SECRET

pids=()
trap 'kill "${pids[@]}" 2>/dev/null || true; wait' EXIT

for i in 1 2 3; do
  "${NATS_SERVER:-nats-server}" --config "$here/nats.conf" --name "nats-$i" --addr 127.0.0.1 --port "1422$i" --store_dir "$dir/nats-$i" \
    --cluster_name commentd --cluster "nats://127.0.0.1:1622$i" --routes nats://127.0.0.1:16221,nats://127.0.0.1:16222,nats://127.0.0.1:16223 \
    2>"$dir/nats-$i.log" &
  pids+=($!)
  echo "nats-$i is process $!, and logs to $dir/nats-$i.log"
done
for i in 1 2 3; do
  "$here/../../bin/commentd" serve --data "$dir/node-$i" --listen "127.0.0.1:808$i" --demo \
    --cluster nats://127.0.0.1:14221,nats://127.0.0.1:14222,nats://127.0.0.1:14223 --node "node-$i" &
  pids+=($!)
  echo "node-$i is process $!, at http://127.0.0.1:808$i/"
done
echo "The console is at /admin/ on each, and its token is in $dir/admin-token."
wait
