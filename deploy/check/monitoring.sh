#!/usr/bin/env bash
# The alert rules, the Compose file, and each query of the dashboard on a real Prometheus.
# shellcheck source=deploy/check/common.sh
source "$(dirname "$0")/common.sh"

promtool check config "$deploy/prometheus/prometheus.yml"
promtool test rules "$deploy/check/rules_test.yml"
docker-compose --file "$deploy/compose.yaml" --file "$deploy/compose.http.yaml" config --quiet

fathom-rooms --out "$work/rooms" --rooms 1
start server fathom-server --backbone none --listen 127.0.0.1:0 --metrics 127.0.0.1:0
eventually grep Listening "$work/server.log"
server=$(grep -oP 'Listening on \K\S+' "$work/server.log")
metrics=$(grep -oP 'http://\K[^/]+' "$work/server.log")
cp "$deploy/prometheus/rules.yml" "$work"
sed "s/fathom:9464/$metrics/; s/15s/1s/" "$deploy/prometheus/prometheus.yml" >"$work/prometheus.yml"
prometheus=127.0.0.1:$(free_port)
start prometheus prometheus --config.file "$work/prometheus.yml" --storage.tsdb.path "$work/data" \
  --web.listen-address "$prometheus"
start load fathom load "$work/rooms/rgb" --server "$server" --rate 20 --seconds 90

has_data() {
  curl --silent --fail --noproxy '*' "http://$prometheus/api/v1/query" --data-urlencode "query=$1" |
    jq --exit-status '[.data.result[].value[1] | select(. != "NaN")] | length > 0'
}
jq --raw-output '.panels[].targets[].expr' "$deploy/grafana/dashboard.json" >"$work/queries"
grep -oP 'fathom_\w+' "$deploy/prometheus/rules.yml" | sort -u >>"$work/queries"
while read -r query; do
  echo "$query"
  eventually has_data "${query//\$__rate_interval/1m}"
done <"$work/queries"
echo "monitoring: every query has data"
