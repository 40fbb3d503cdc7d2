#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='a slurm.conf as people save it is read as the file, or the loss is named'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

cp "$DATA/inputs/slurm.conf" short.txt
cat >long.txt <<'END'
ClusterName=demo
SlurmctldHost=ctl
# The weights were agreed on in May, and are not to be changed without asking the others first.
AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:h100
SchedulerParameters=bf_continue,bf_window=10080,bf_resolution=600,bf_max_job_test=5000,default_queue_depth=1000,defer
PriorityFlags=ACCRUE_ALWAYS,CALCULATE_RUNNING,SMALL_RELATIVE_TO_TIME,NO_NORMAL_ASSOC,NO_NORMAL_PART,MAX_TRES
PriorityWeightTRES=CPU=1000,Mem=2000,GRES/gpu=3000,GRES/gpu:a100=4000,GRES/gpu:h100=5000
PriorityWeightAge=1000 # was PriorityWeightAge=500
# PriorityWeightQOS=5
# Try PriorityWeightJobSize=6 PriorityFavorSmall=yes
NodeName=c[1-2] Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 State=UNKNOWN Weight=10 RealMemory=128000 Features=old,intel
NodeName=g1 CPUs=64 RealMemory=512000 Gres=gpu:a100:8
PartitionName=cpu Nodes=c[1,2] Default=YES State=UP DefMemPerCPU=2000 MaxTime=INFINITE PriorityJobFactor=10 TRESBillingWeights="CPU=10,Mem=0.25G"
#PartitionName=old Nodes=c[1,2] Default=NO State=UP DefMemPerCPU=2000 OverSubscribe=NO PriorityTier=9 PriorityJobFactor=99

PartitionName=gpu AllowGroups=ALL Nodes=g1 MaxTime=2-0 PreemptMode=OFF PriorityJobFactor=40 TRESBillingWeights=CPU=20,GRES/gpu=1000
END

# same_after FILTER NAME...
same_after() {
	local name
	for name in "${@:2}"; do
		eval "$1" <"$name.txt" >damaged && understood damaged >actual &&
			test_cmp "$name.expected" actual || return
	done
}

# refused FILTER NAME PATTERN
refused() {
	eval "$1" <"$2.txt" >damaged && test_expect_code 2 sticket replay damaged 2>err &&
		grep -- "$3.*scontrol show config" err
}

test_expect_success 'what is commented out is not read, and gets no note' '
	understood short.txt >short.expected && ! grep "txt:[0-9]" out &&
	understood long.txt >long.expected && ! grep "txt:[0-9]" out &&
	grep "^PriorityWeightAge=.1000.$" long.expected &&
	grep "^PriorityWeightQOS=.0.$" long.expected &&
	grep "^PriorityWeightJobSize=.0.$" long.expected &&
	grep "^PartitionName=cpu .*PriorityJobFactor=10 PriorityTier=1 " long.expected
'

test_expect_success 'on one line, or reflowed, it is refused' '
	for filter in "tr \"\n\" \" \"" fmt "fmt -w 200" "tr \"\n\" \" \" | fold -s"; do
		refused "$filter" short "damaged:[0-9]*: .*lost its line ends" &&
		refused "$filter" long "damaged:[0-9]*: .*lost its line ends" || return
	done
'

test_expect_success 'so are a few lines of it' '
	echo "PriorityWeightAge=1 PriorityWeightQOS=2 # shares PriorityWeightFairshare=3" >few.txt &&
	refused cat few "damaged:1: .*has lost its line ends" &&
	echo "# Weights PriorityWeightAge=1 PriorityWeightQOS=2" >few.txt &&
	refused cat few "damaged:1: .*may have lost its line ends"
'

test_expect_success 'with weaker signs, or among other listings, there is a note' '
	echo "PriorityWeightAge=1 # shares PriorityWeightFairshare=3" >few &&
	understood few >actual && says "few:1: this slurm.conf may have lost its line ends" out &&
	{ cat "$DATA/snapshots/03-ft-deep/sshare-alP.txt" && tr "\n" " " <short.txt; } >mixed &&
	understood mixed >actual && says "mixed:31: this slurm.conf has lost its line ends" out
'

test_expect_success 'several settings on a line are read where no comment hides any' '
	echo "PriorityWeightAge=1 PriorityWeightQOS=2 #PriorityWeightAssoc=3" >few &&
	understood few >actual && ! grep few: out && grep "^PriorityWeightQOS=.2.$" actual
'

test_expect_success 'broken by a terminal' '
	for width in $(seq 60 3 90) 80; do same_after "fold -w $width" long || return; done &&
	same_after "fold -w 60" short && same_after "fold -w 80" short &&
	same_after "fold -w 72 | sed \"s/^/> /\"" short long
'

test_expect_success 'wrapped at blanks' '
	same_after mail_wrap short long && same_after "fold -s -w 64" short long
'

test_expect_success 'what may be the end of a comment or of a value gets a note' '
	sed "3s/are not.*/until then we had no more than PriorityWeightAssoc=9/" long.txt | fold -s -w 72 >damaged &&
	understood damaged >actual && says "damaged:4 was read, but lines were wrapped" out &&
	echo "NodeName=g1 CPUs=64 RealMemory=512000 Gres=gpu:a100:8 Features=gpu" | fold -w 64 >damaged &&
	understood damaged >actual && says "damaged:2 was left out, but may be the end of the value" out
'

test_expect_success 'a whole file behind "# " or behind times' '
	same_after "sed \"s/^/# /\"" short long && says "was read without it" out &&
	same_after "sed \"s/^/2025-08-29 12:06:01 /\"" short long &&
	same_after "sed \"s/^/Aug 29 12:06:01 ctl dump[4]: /\"" short long
'

test_expect_success 'a part of one is refused, and so are two' '
	refused "grep ^Priority | sed \"s/^/# /\"" short "damaged:1: .*behind .# ." &&
	refused "grep ^Priority | sed \"s/^/12:06:01 /\"" short "damaged:1: .*behind a time" &&
	refused "cat - long.txt | sed \"s/^/12:06:01 /\"" short "damaged:2: .*behind a time" &&
	refused "sed s/^/#/" short "damaged:[0-9]*: every setting .* is commented out"
'

test_expect_success 'an old file that was commented out does not count in a folder' '
	mkdir etc && cp short.txt etc/slurm.conf && sed "s/^/# /" long.txt >etc/old.conf &&
	understood etc >actual && test_cmp short.expected actual && says "they were left out" out
'

test_done
