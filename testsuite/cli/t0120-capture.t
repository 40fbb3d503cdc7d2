#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket capture, and the live cluster behind stand-in commands'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

factors=$DATA/snapshots/21-all-factors

figures() {
	sticket replay --json "$@" | jq -c '[.algorithm, .verdict,
		(.associations[] | [.raw_shares, .raw_usage, .fairshare, .recorded_fairshare]),
		(.jobs[] | [.id, .priority, .recorded_priority, .factors])]'
}

# replays_the_same INPUT...: and no name of the key is left in the folder.
# Some names are also figures or TRES.
replays_the_same() {
	rm -rf saved saved.key &&
		sticket capture "$@" -o saved --anonymize >out &&
		figures "$@" >expected && figures saved >actual && test_cmp expected actual &&
		awk -F'|' 'NR > 2 && $3 !~ /^(parent|inf|2024|cpu|gpu)$/ { print $3 }' saved.key >real &&
		test -s real && ! grep -rwFf real saved
}

for case in 08-classic-parent 14-ft-partition-assocs 21-all-factors 24-job-states; do
	test_expect_success "anonymized, $case replays the same" '
		replays_the_same "$DATA/snapshots/$case"
	'
done

test_expect_success 'so do cut names, and the ticket' '
	replays_the_same "$DATA"/snapshots/16-ft-long-names/{sshare-a,sprio-l}.txt &&
	replays_the_same "$TICKET/paste.txt" &&
	json_is actual ".[:2] == [\"ticket\", \"match\"]" &&
	replays_the_same "$DATA/inputs/pbsfs.txt"
'

test_expect_success 'real hosts, job names and paths are gone, and the key is private' '
	replays_the_same "$DATA/snapshots/16-ft-long-names" &&
	! grep -rE "my job|/srv/|\<(ctl|c1|g2|demo)\>" saved &&
	test "$(stat -c %a saved.key)" = 600 &&
	grep -x CaptureFormat=2 saved/capture.conf &&
	grep -x CaptureLastPass=2026-12-25T10:21:15 saved/capture.conf
'

# alias_of KIND NAME
alias_of() { awk -F'|' -v kind="$1" -v name="$2" '$1 == kind && $3 == name { print $2 }' saved.key; }

test_expect_success 'a host has one alias, in every list' '
	replays_the_same "$DATA/snapshots/26-ft-decay-running" &&
	test "$(alias_of host c2) $(alias_of host g1)" = "host0002 host0003" &&
	grep "^NodeName=host0003 CPUTot=64 RealMemory=512000 Gres=gpu:$(alias_of type a100):8 " saved/nodes.txt &&
	grep "^PartitionName=$(alias_of partition cpu) .* Nodes=host\[0001-0002\] " saved/partitions.txt &&
	grep "^JobId=1 .* NodeList=host\[0004\] " saved/jobs.txt &&
	sticket simulate "$DATA/snapshots/26-ft-decay-running" --json >expected &&
	sticket simulate saved --json >actual &&
	test "$(jq -c "[.jobs, .utilization]" expected)" = "$(jq -c "[.jobs, .utilization]" actual)"
'

test_expect_success 'so do sets of nodes, and hosts that are only named' '
	cat >site.conf <<-\END &&
	NodeName=rack[1-2]n[1-2] CPUs=4 Feature=Curie
	NodeName=big7 CPUs=16
	NodeSet=hers Feature=curie
	PartitionName=one Nodes=hers
	PartitionName=two Nodes=rack2n2,rack1n[1-2],big7
	PartitionName=three Nodes=ALL
	PartitionName=four Nodes=lost[08-10]
	END
	replays_the_same site.conf "$factors/sshare-alP.txt" && ! grep -ri curie saved &&
	test "$(grep -o " Nodes=[^ ]*" saved/partitions.txt | xargs)" = \
		"Nodes=host[0006] Nodes=host[0004,0001-0002,0005] Nodes=ALL Nodes=host[0007-0009]" &&
	sticket capture saved -o twice >out && test_cmp saved/partitions.txt twice/partitions.txt &&
	echo "PartitionName=p Nodes=n[1-999999999]" >site.conf &&
	test_expect_code 2 sticket capture site.conf -o new --anonymize 2>err && grep "past the limit" err
'

test_expect_success 'a partition that is called after an account does not give it away' '
	mkdir condo &&
	for file in "$DATA"/snapshots/14-ft-partition-assocs/{sshare-almP,sprio-o,partitions,config}.txt; do
		sed -E "s/(\||Name=)gpu\>/\1astro_gpu/" "$file" >"condo/${file##*/}" || return
	done &&
	replays_the_same condo && rm -r saved saved.key &&
	sticket capture condo --set FairShareBy=astro_gpu:gres/gpu -o saved --anonymize >out &&
	! grep -r astro saved &&
	grep "FairShareBy=.$(alias_of partition astro_gpu):gres/gpu" saved/ticket.conf
'

test_expect_success 'no name is left, in any case or as part of a word' '
	replays_the_same "$DATA/cases/34-name-in-partition" &&
	! grep -riE "kowalski|jsmith|nakamura|okafor" saved
'

cat >licensed.conf <<'END'
PriorityType=priority/ticket
PriorityWeightTRES=License/Curie@db=3000,GRES/gpu:Meitner=1000,GRES/noether=500
PrioritySiteFactorPlugin=site_factor/hopper
AccountingStorageTRES=license/curie@db,gres/gpu:meitner,gres/noether,bb/franklin
GresTypes=gpu,noether
NodeName=n1 CPUs=4 Gres=gpu:Meitner:4(S:0),noether:2
PartitionName=p Nodes=n1 TRESBillingWeights="CPU=1,GRES/gpu:meitner=8,License/curie@db=2"
FairShareBy=p:gres/gpu:meitner
Formula="gres/noether + 10 * tres('license/curie@db')"
END
echo "JobId=1 JobName=a UserId=ann(1) GroupId=g(1) Account=lab JobState=PENDING Partition=p" \
	"NumNodes=1 NumCPUs=1 TRES=cpu=1,gres/gpu:meitner=1,gres/noether=1,license/curie@db=3" >licensed.txt

test_expect_success 'licences, generic resources and their types are renamed throughout' '
	rm -rf saved saved.key && sticket capture licensed.{conf,txt} -o saved --anonymize >out &&
	! grep -riE "curie|meitner|noether|hopper|franklin" saved &&
	sticket whatif saved --json >out &&
	json_is out ".jobs[0].factors | .formula == 31 and .tres == 1000 / 4 + 500 / 2"
'

test_expect_success 'a plain capture is private, also in a folder that was there' '
	mkdir -m 755 there && (umask 0 && sticket capture "$factors" -o there >out &&
		sticket capture "$factors" -o made >out) &&
	test -z "$(find there made -perm /077)" && test -s there/jobs.txt
'

test_expect_success 'a capture states its policy in full' '
	mkdir bare && echo PriorityType=priority/ticket >bare/slurm.conf && : >bare/ticket.conf &&
	sticket capture bare -o full >out &&
	grep "^Algorithm=" full/ticket.conf && grep -x "StarveWidth=\"0.25\"" full/ticket.conf
'

test_expect_success 'a capture of format 1 opens whole, and no algorithm there means strict' '
	sticket whatif "$DATA/capture-format-1" --json >out &&
	json_is out ".algorithm == \"strict\" and (.jobs | length) == 14 and
		all(.jobs[].factors; .age > 0 and .job_size > 0 and .formula == 7)" &&
	sticket capture "$DATA/capture-format-1" -o newer >out &&
	grep -x "Algorithm=\"strict\"" newer/ticket.conf && grep -x CaptureTimeBasis=UTC newer/capture.conf
'

test_expect_success 'it says that it lacks the limits, also when written anew' '
	for capture in "$DATA/capture-format-1" newer; do
		sticket limits "$capture" --user ada >out && says "lacks the limits" out &&
		sticket why "$capture" 1 >out && says "lacks the limits" out || return
	done
'

# checked INPUT...: what check found, and what it could not tell.
checked() { sticket check "$@" --json | jq -c '.algorithm, .checks[], .findings[].id'; }

test_expect_success 'what a whole slurm.conf or an empty queue tells is kept' '
	echo "No jobs in the system" >idle &&
	for config in "$DATA/inputs/slurm.conf" "$factors/config.txt"; do
		set -- "$config" "$factors/sshare-alP.txt" && checked "$@" >thinner &&
		checked "$@" idle >expected && ! cmp -s thinner expected &&
		rm -rf whole && sticket capture "$@" idle -o whole >out &&
		checked whole >actual && test_cmp expected actual || return
	done
'

test_expect_success 'a slurm.conf without PriorityType is saved without one' '
	for whole in ClusterName=x SlurmctldHost=x; do
		printf "%s\n" $whole PriorityWeightAge=100 >typeless.conf &&
		checked typeless.conf >expected &&
		rm -rf typeless && sticket capture typeless.conf -o typeless >out &&
		! grep -r PriorityType typeless &&
		checked typeless >actual && test_cmp expected actual || return
	done &&
	grep -x ".priority-type-unset." actual &&
	sticket capture typeless.conf --set PriorityType=priority/multifactor -o typed >out &&
	grep -r "PriorityType.*multifactor" typed
'

test_expect_success 'a capture of saved listings moves no forecast, in any zone' '
	sticket capture "$factors" -o wall >out && grep -x CaptureTimeBasis=local wall/capture.conf &&
	TZ=JST-9 sticket forecast "$factors" -u ada --json >expected &&
	TZ=JST-9 sticket forecast wall -u ada --json >actual &&
	test "$(jq "del(.notes)" expected)" = "$(jq "del(.notes)" actual)"
'

test_expect_success 'a capture that lists no hosts opens' '
	replays_the_same "$factors" && rm saved/nodes.txt &&
	sed -i "s/ Nodes=[^ ]*//" saved/partitions.txt &&
	figures saved >actual && test_cmp expected actual
'

test_expect_success 'names in the formula change with the rest' '
	cat >policy <<-\END &&
	PriorityType=priority/ticket
	Formula="100 * (qos == '\''high'\'') + 10 * (account in ('\''astro'\'', '\''x'\'')) + (partition == '\''gpu'\'')"
	END
	rm -rf saved saved.key && sticket capture "$factors" --policy policy -o saved --anonymize >out &&
	! grep -E "high|astro" saved/ticket.conf &&
	sticket whatif saved --set PriorityWeightAge=1 --json >out &&
	json_is out ".jobs[] | select(.id == \"1\") | .factors.formula == 111"
'

test_expect_success 'nothing is overwritten, and a failure leaves nothing' '
	test_expect_code 2 sticket capture "$factors" -o saved 2>err && grep "not empty" err &&
	test_expect_code 2 sticket capture "$factors" -o new --anonymize --key saved.key 2>err &&
	grep "File exists" err && test -s saved.key &&
	test_expect_code 2 sticket capture "$factors" -o new --anonymize --key new/../new/key 2>err &&
	grep "is inside new" err &&
	test_expect_code 2 sticket capture missing -o new --anonymize 2>err &&
	test ! -e new && test ! -e new.key
'

test_expect_success 'a capture of a later format, or of an unknown time basis, is refused' '
	sed -i s/CaptureFormat=2/CaptureFormat=3/ saved/capture.conf &&
	test_expect_code 2 sticket replay saved 2>err && grep "format 3.*use a newer one" err &&
	sed -i s/=local/=JST/ wall/capture.conf &&
	test_expect_code 2 sticket replay wall 2>err && grep "JST. is neither UTC nor local" err
'

# Slurm's commands, answering from the folder $CASE.
mkdir bin
cat >bin/scontrol <<'END'
#!/bin/sh
PATH=/usr/bin:/bin
case "${0##*/} $*" in
"scontrol --json"*job) test -z "${SLURM_CLUSTERS-}" && cat "$CASE/jobs.json" ;;
"scontrol"*config) cat "$CASE/config.txt" ;;
"scontrol"*) for last; do :; done && cat "$CASE/${last}s.txt" ;;
"sacctmgr"*) cat "$CASE/$3.txt" ;;
"sshare"*) eval "${SSHARE-}" && cat "$CASE/sshare-almP.txt" ;;
"sprio"*) test -z "${SPRIO_FORMAT-}" && cat "$CASE/sprio-o.txt" ;;
esac
END
chmod +x bin/scontrol
for program in sacctmgr sshare sprio; do ln -s scontrol "bin/$program"; done
export CASE=$factors
live() { PATH=$PWD/bin "$STICKET" "$@"; }

test_expect_success 'with no input the cluster is asked' '
	SPRIO_FORMAT=%i live replay --json >out &&
	json_is out ".verdict == \"match\" and (.jobs | length) == 14"
'

test_expect_success 'a plain capture keeps what Slurm printed' '
	live capture -o plain --json >out && json_is out ".job_rows == 14 and .key == null" &&
	test_cmp "$factors/jobs.txt" plain/jobs.txt &&
	figures "$factors" >expected && figures plain >actual && test_cmp expected actual
'

test_expect_success 'a newer Slurm is asked for JSON, and for text if it has none' '
	cp -r "$DATA/snapshots/34-v2605-gpu-running" new && chmod -R u+w new && gunzip new/*.gz &&
	SLURM_CLUSTERS=other CASE=$PWD/new live capture -o as-json >out && test_cmp {new,as-json}/jobs.json &&
	rm new/jobs.json && CASE=$PWD/new live capture -o as-text >out && test_cmp {new,as-text}/jobs.txt &&
	for saved in as-json as-text; do
		sticket replay $saved --json >out && json_is out ".verdict == \"match\"" || return
	done
'

test_expect_success 'listings that a pass fell between are taken again' '
	SSHARE="echo >>calls && { test \$(wc -l <calls) -gt 1 || echo earlier; }" live capture -o again >out &&
	test $(wc -l <calls) = 4 && ! grep earlier again/sshare.txt
'

test_expect_success 'a command that is missing, fails or hangs is named' '
	test_expect_code 2 env PATH=/nowhere "$STICKET" replay 2>err &&
	grep "no input was given.*scontrol was not found" err &&
	SSHARE="echo no controller >&2; exit 1" test_expect_code 2 live replay 2>err &&
	grep "sshare.*failed: no controller" err &&
	STICKET_TIMEOUT=1 SSHARE="exec sleep 60" test_expect_code 2 live replay 2>err &&
	grep "no answer within 1 s" err
'

test_expect_success 'PrivateData=usage is named' '
	cp -r "$factors" private && chmod -R u+w private &&
	sed -i "/^PrivateData/s/none/usage/" private/config.txt &&
	CASE=$PWD/private live replay >out &&
	sed -i -n "1p; /|ada|/p" private/sshare-almP.txt &&
	CASE=$PWD/private test_expect_code 2 live replay 2>err && grep "PrivateData=usage hides" err
'

test_expect_success 'PrivateData=jobs hides nothing from SlurmUser' '
	cp -r "$factors" guarded && chmod -R u+w guarded &&
	sed -i "/^PrivateData/s/none/jobs/; /^SlurmUser/s/= .*/= me($(id -u))/" guarded/config.txt &&
	live metrics | grep ^sticket_jobs_waiting >expected &&
	CASE=$PWD/guarded live metrics | grep ^sticket_jobs_waiting >actual && test_cmp expected actual
'

test_expect_success 'listings that contradict each other still do when rewritten' '
	awk -F"|" -v OFS="|" "\$2 == \"ada\" { \$5 += 500 } 1" "$factors/sshare-alP.txt" >later &&
	sticket capture "$factors/sshare-alP.txt" later -o torn --anonymize >out &&
	! grep -rw ada torn &&
	test_expect_code 1 sticket replay torn >out && says "contradict each other: the RawUsage" out
'

test_done
