#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='What an honest cluster can print is no mismatch, and its cause is named'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

RANKS=$DATA/snapshots/29-ft-deleted-user
FACTORS=$DATA/snapshots/21-all-factors
export TZ=UTC

# doubts CAUSE INPUT...
doubts() {
	sticket replay "${@:2}" >out && says "Verdict: undetermined" out && says "$1" out
}

refutes() { test_expect_code 1 sticket replay "$@" >out; }

test_expect_success 'two users changed places between sshare and sprio' '
	sed "/ di /s/80000/90000/g; / ed /s/90000/80000/g" "$RANKS/sprio-l.txt" >sprio.txt &&
	doubts "a pass falls between the two" "$RANKS/sshare-al.txt" sprio.txt
'

test_expect_success 'but nobody passes a user who stays put, or lands between ranks' '
	sed "/ ada /s/10000/40000/g" "$RANKS/sprio-l.txt" >sprio.txt &&
	refutes "$RANKS/sshare-al.txt" sprio.txt &&
	sed "/ di /s/80000/85000/g; / ed /s/90000/80000/g" "$RANKS/sprio-l.txt" >sprio.txt &&
	refutes "$RANKS/sshare-al.txt" sprio.txt
'

test_expect_success 'under tickets, sprio was told to leave a user out' '
	grep -v birch "$TICKET/sprio.txt" >sprio.txt &&
	doubts "more users wait than sprio lists" "$TICKET/sshare.txt" sprio.txt
'

test_expect_success 'the partition with the highest priority is hidden' '
	grep -v "^PartitionName=gpu" "$FACTORS/partitions.txt" >partitions.txt &&
	grep -v "^[0-9]*|gpu|" "$FACTORS/sprio-o.txt" >sprio.txt &&
	doubts "highest priority is hidden" "$FACTORS"/{config,sshare-al}.txt partitions.txt sprio.txt &&
	sed -i "/^4|/s/|65418|/|65518|/; /^4|/s/|1250|/|1350|/" sprio.txt &&
	refutes "$FACTORS"/{config,sshare-al}.txt partitions.txt sprio.txt
'

test_expect_success 'or the QOS' '
	grep -v ^deadline "$FACTORS/qos.txt" >qos.txt &&
	grep -v "^2|" "$FACTORS/sprio-o.txt" >sprio.txt &&
	grep -v "^JobId=2 " "$FACTORS/jobs.txt" >jobs.txt &&
	doubts "highest priority is hidden" "$FACTORS"/{config,sshare-al}.txt qos.txt sprio.txt jobs.txt
'

# With 1 share in 1003, bo would rank below cy.
test_expect_success 'new shares have changed the order, and no LevelFS shows the old ones' '
	cut -d"|" -f1-5,7,8 "$RANKS/sshare-alP.txt" |
		sed "/|ada|/s/0.250000/0.000500/; /|bo|/s/0.250000/0.000500/
			/|cy|/s/|2|0.500000/|1998|0.999000/" >sshare.txt &&
	doubts "since the last pass" sshare.txt
'

test_expect_success 'a priority was set by hand to what the job would get' '
	sed "/^2|/s/|0|0|0|30000|.*/|0|0|0|0|0|0|0|0||0.0000000|0.0000000|0.0000000|0.0000000|0.0000000|0.0000000|/" \
		"$RANKS/sprio-o.txt" >sprio.txt &&
	doubts "set by hand" "$RANKS"/{config,sshare-al,jobs}.txt sprio.txt
'

test_expect_success 'or to anything, and sprio -o leaves PRIORITY out' '
	cut -d"|" -f1-3,6,8 "$DATA"/snapshots/24-*/sprio-o.txt >sprio.txt &&
	sticket replay "$DATA"/snapshots/24-*/sshare-alP.txt sprio.txt
'

# At the pass root had a usage of 48.9.
test_expect_success 'a short job of a light user has ended' '
	cat >sshare.txt <<-END &&
	Account|User|RawShares|NormShares|RawUsage|NormUsage|EffectvUsage|FairShare|LevelFS
	root|||0.000000|8967936||1.000000||
	 root|root|1|0.166667|53|0.000005|0.000005|1.000000|30573.994340
	 bio||2|0.333333|4019051|0.448158|0.448158||0.743785
	  bio|eve|1|1.000000|4019051|0.448158|1.000000|0.333333|1.000000
	 physics||3|0.500000|4948831|0.551836|0.551836||0.906066
	  physics|ann|1|1.000000|4948831|0.551836|1.000000|0.666667|1.000000
	END
	sticket replay sshare.txt
'

test_expect_success 'parent rows, where RawShares is left out' '
	cut -d"|" -f1,2,4,7,8 "$DATA"/snapshots/07-*/sshare-alP.txt >sshare.txt &&
	doubts "Fairshare=parent" sshare.txt
'

test_expect_success 'a job of an account that is not shown' '
	grep -E "^Account|^ *cosmo[|]" "$DATA"/snapshots/03-*/sshare-alP.txt | sed "s/^   //" >sshare.txt &&
	grep -E "JOBID| ada " "$DATA"/snapshots/03-*/sprio-l.txt >sprio.txt &&
	sticket replay "$DATA"/snapshots/03-*/config.txt sshare.txt sprio.txt --json >out &&
	json_is out ".verdict == \"undetermined\" and [.jobs[].account] == [\"cosmo\", null, null]"
'

test_done
