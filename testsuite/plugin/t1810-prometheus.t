#!/bin/bash
# shellcheck disable=SC2016 # sharness evaluates the tests
test_description='a real Prometheus scrapes the metrics of a live cluster'
# shellcheck source=testsuite/plugin/lib.sh
. "$(dirname "$0")/lib.sh"

for program in prometheus prometheus-node-exporter curl; do
	command -v $program >/dev/null || skip_script "$program is not installed"
done
# The servers share the cluster's own loopback, so their ports are free, and end
# with it.
test_have_prereq REAL_USERS || skip_script "the cluster has no namespaces"

SHIPPED=$TOP_SRCDIR/contrib/prometheus

cat >tree <<'EOF'
account sci GrpTRES=gres/gpu=2
account law
user ada Account=sci RawUsage=9000
user lee Account=law RawUsage=1000
EOF

cat >prometheus.yml <<EOF
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: ["$SHIPPED/alerts.yml"]
scrape_configs: [{job_name: node, static_configs: [{targets: ["127.0.0.1:9100"]}]}]
EOF

# query EXPRESSION FILTER: the filter is true of the values.
query() {
	in_cluster curl -sS --noproxy '*' --data-urlencode "query=$1" \
		http://127.0.0.1:9090/api/v1/query >answer.json &&
		json_is answer.json "[.data.result[].value[1] | tonumber] | $2"
}

write_metrics() { in_cluster "$STICKET" metrics -o "$PWD/text/sticket.prom"; }

test_expect_success 'jobs run, and wait for a limit, for nodes and for a release' '
	cluster_up --tree tree &&
	first=$(submit ada --gres=gpu:2 --mem=1G) && wait_for job_is $first RUNNING &&
	second=$(submit lee --gres=gpu:1 --mem=1G) && wait_for job_is $second RUNNING &&
	submit ada --gres=gpu:1 --mem=1G --array=1-5 &&
	submit lee --gres=gpu:4 --mem=1G &&
	submit lee --mem=1G --hold &&
	mkdir text && write_metrics && promtool check metrics <text/sticket.prom
'

test_expect_success 'node_exporter serves them, and Prometheus scrapes it' '
	{
		in_cluster prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
			--collector.disable-defaults --collector.textfile \
			--collector.textfile.directory="$PWD/text" >exporter.log 2>&1 &
		in_cluster prometheus --web.listen-address=127.0.0.1:9090 \
			--config.file="$PWD/prometheus.yml" \
			--storage.tsdb.path="$PWD/series" >prometheus.log 2>&1 &
	} </dev/null &&
	WAIT_SECS=120 wait_for query sticket_up ". == [1]" &&
	query node_textfile_scrape_error ". == [0]"
'

test_expect_success 'the figures are those of the cluster' '
	query "sticket_fairshare{user=\"lee\"}" \
		".[0] | near($(share_field law lee FairShare); 0.001)" &&
	query "sticket_gpus_held{account=\"sci\"}" ". == [2]" &&
	query "sticket_gpus_waiting{account=\"sci\"}" ". == [5]" &&
	query "sticket_jobs_waiting{cause=\"limit\"}" ". == [5]" &&
	query "sticket_jobs_waiting{cause=~\"resources|held\"}" ". == [1, 1]" &&
	query "sticket_limit_used_ratio{owner=\"sci\",limit=\"GrpTRES\"}" ". == [1]"
'

test_expect_success 'every query of the dashboard returns data' '
	jq -r ".panels[].targets[].expr" "$SHIPPED/dashboard.json" >queries &&
	test "$(wc -l <queries)" -ge 10 &&
	while read -r expression; do
		query "$expression" "length > 0" </dev/null || { echo "$expression" && return 1; }
	done <queries
'

test_expect_success 'when the controller is down the figures go, and an alert comes' '
	daemon stop slurmctld &&
	STICKET_TIMEOUT=2 test_expect_code 2 write_metrics &&
	wait_for query "ALERTS{alertname=\"SticketFailing\"}" ". == [1]" &&
	query sticket_fairshare ". == []"
'

test_done
