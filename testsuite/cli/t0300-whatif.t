#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket whatif'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

SNAPSHOTS=$DATA/snapshots

# The tree of Slurm's manual.
cat >tree <<'END'
Account|User|RawShares|RawUsage
root|||1000
 a||40|450
  b||30|200
   b|u1|1|200
  c||10|250
   c|u2|1|250
   c|u3|1|0
 d||60|250
  e||25|250
   e|u4|1|250
  f||35|0
   f|u5|1|0
END

cat >gpus <<'END'
Account|User|RawShares|RawUsage|GrpTRESRaw
root|||6600|cpu=110,gres/gpu=11
 chem||1|6000|cpu=100,gres/gpu=1
  chem|cy|1|6000|cpu=100,gres/gpu=1
 ml||1|600|cpu=10,gres/gpu=10
  ml|mo|1|600|cpu=10,gres/gpu=10
END

whatif() { sticket whatif --json "$@" >out; }

# factor_is USER EXPECTED [TOLERANCE]
factor_is() {
	json_is out ".associations[] | select(.user == \"$1\") |
		.fairshare | near($2; ${3:-1e-6})"
}

test_expect_success 'four columns are enough: classic as in the manual' '
	whatif tree --set Algorithm=classic &&
	json_is out ".schema == 1 and .algorithm == \"classic\"" &&
	factor_is u1 0.408479 && factor_is u2 0.022097 && factor_is u3 0.125 &&
	factor_is u4 0.5 && factor_is u5 0.749154
'

test_expect_success 'ticket says that it needs a queue, and takes added jobs' '
	whatif tree --set Algorithm=ticket && says "use --add-job" out &&
	whatif tree --set Algorithm=ticket --add-job u2 --add-job u5 &&
	factor_is u5 1 && factor_is u2 "198 / 802" 0.001 && factor_is u1 0
'

test_expect_success 'another algorithm gives what Slurm gave under it' '
	whatif "$SNAPSHOTS/03-ft-deep" --set Algorithm=classic &&
	sticket whatif --json "$SNAPSHOTS/04-classic-deep" >real &&
	jq --slurpfile real real "[.associations, \$real[0].associations] |
		map(map(select(.user)) | sort_by(.account, .user)) | transpose |
		map(.[0].fairshare - .[1].recorded_fairshare | fabs) | max" out >worst &&
	json_is worst "near(0; 1e-6)"
'

test_expect_success 'with no change, no job moves' '
	whatif "$SNAPSHOTS/21-all-factors" &&
	json_is out ".jobs | length > 0 and all(.priority == .recorded_priority)" &&
	json_is out ".job_moves | all(.before == .after and .overtook == 0)"
'

test_expect_success 'it says who overtakes whom' '
	sticket whatif gpus --shares chem=11 >out &&
	says "With the shares of chem at 11, chem/cy overtakes ml/mo" out &&
	says "chem/cy passes ml/mo" out
'

test_expect_success '--solve finds the shares: ten times the usage needs 11' '
	whatif gpus --solve chem --pass ml &&
	json_is out ".solution | .shares_needed == 11 and (.ahead | not)" &&
	test_expect_code 2 sticket whatif gpus --solve chem &&
	test_expect_code 2 sticket whatif gpus --solve cy --pass chem
'

test_expect_success 'FairShareBy ranks its partition on GrpTRESRaw' '
	whatif gpus --set FairShareBy=gpu:gres/gpu &&
	json_is out "[.user_moves[] | select(.after.place == 1) | [.ranked_in, .user]] ==
		[[null, \"mo\"], [\"gpu\", \"cy\"]]"
'

test_expect_success 'without that column it asks for it' '
	whatif tree --set FairShareBy=gpu:gres/gpu &&
	json_is out ".summary | test(\"cannot be computed.*GrpTRESRaw\")" &&
	json_is out "[.user_moves[] | select(.ranked_in) | .after.fairshare] | unique == [null]"
'

test_expect_success 'a mistyped TRES does not pass in silence' '
	whatif gpus --set FairShareBy=gpu:gres/gup &&
	json_is out ".notes | any(test(\"no TRES .gres/gup.*did you mean .gres/gpu\"))"
'

test_expect_success 'JobSize=gpu goes by the GPUs of the partition' '
	whatif "$SNAPSHOTS/20-tres-gpu" --set JobSize=gpu &&
	says "PriorityWeightJobSize is 0" out &&
	whatif "$SNAPSHOTS/20-tres-gpu" --set JobSize=gpu --set PriorityWeightJobSize=1600 \
		--add-job ada,partition=gpu,gpus=1,cpus=48 \
		--add-job ada,partition=gpu,gpus=8,cpus=8 &&
	json_is out ".jobs[-2:] | map(.factors.job_size) == [100, 800]"
'

test_expect_success 'a formula is added to the priority' '
	whatif "$SNAPSHOTS/21-all-factors" --set "Formula=walltime / 60 + 2 ** ngpus" \
		--add-job ada,partition=gpu,gpus=3,time=90 &&
	json_is out ".jobs[-1].factors.formula == 98" &&
	json_is out ".jobs | map(select(.recorded_priority > 1)) |
		all(.priority - .recorded_priority - .factors.formula | near(0; 1))"
'

test_expect_success 'the guard lifts the wide job that has waited, and no other' '
	whatif "$SNAPSHOTS/21-all-factors" --set StarveAfter=1-0 --set StarveWidth=0.6 \
		--add-job di,partition=gpu,gpus=1,age=3-0,id=narrow \
		--add-job di,partition=gpu,gpus=12,age=2-0,id=wide &&
	json_is out "[.jobs[] | select(.factors.lift > 0) | .id] == [\"wide\"]" &&
	json_is out ".job_moves[] | select(.id == \"wide\") | .after.place == 1"
'

test_expect_success 'sprio alone can be given new weights' '
	whatif "$SNAPSHOTS"/21-all-factors/sprio-[lw].txt --set PriorityWeightAge=0 &&
	json_is out ".jobs | length > 0 and all(.factors.age == 0 and .priority > 0)"
'

for setting in JobSize=gpu Formula=ngpus StarveAfter=1 Algorithm=strict; do
	test_expect_success "sprio alone does not do for $setting, and it says so" '
		whatif "$SNAPSHOTS"/21-all-factors/sprio-[lw].txt --set $setting &&
		json_is out ".summary | test(\"cannot be scored\")" &&
		json_is out ".notes | any(test(\"Unknown for .* Supply .*(scontrol|sshare)\"))"
	'
done

test_expect_success 'without shares nothing is exact' '
	sticket whatif "$DATA"/pastes/03-*.txt --set Algorithm=strict >out &&
	says "lacks shares (RawShares), so factors cannot be computed exactly" out
'

test_expect_success 'a scenario file does what the options do; --set overrides it' '
	cat >scenario <<-END &&
		# for the ticket
		Scenario=1
		Algorithm=ticket
		AddAccount=d/g,shares=5
		AddUser=g/u6,usage=10   Usage=u2=50%
		AddJob=u6,state=held
		Charge=u5,cpus=2,time=1
		Remove=u3
	END
	whatif tree --scenario scenario --set Algorithm=classic && mv out from-file &&
	whatif tree --set Algorithm=classic --add-account d/g,shares=5 \
		--add-user g/u6,usage=10 --usage u2=50% --add-job u6,state=held \
		--charge u5,cpus=2,time=1 --remove u3 &&
	test_cmp from-file out &&
	json_is out ".associations[0].raw_usage == 1000 + 10 - 125 + 120"
'

test_expect_success 'a sign adds to the shares or the usage' '
	sticket whatif tree --shares b=+16 --shares c=-4 --usage u3=+50 --usage u1=-50 --json >out &&
	json_is out "[.associations[] | select(.user == null).raw_shares][2:4] == [46, 6]" &&
	json_is out "[.associations[] | select(.user).raw_usage][0:3] == [150, 250, 50]" &&
	sticket whatif "$DATA/cases/30-gpu-site/snap" --shares cs_lab5=+16 >out &&
	says "the shares of cs_lab5 raised by 16" out
'

test_expect_success 'bad changes are bad input' '
	echo Scenario=2 >later &&
	test_expect_code 2 sticket whatif tree --scenario later 2>err &&
	grep "later:1: this sticket reads Scenario=1" err &&
	test_expect_code 2 sticket whatif gpus --shares chme=2 2>err &&
	grep "did you mean .chem." err &&
	test_expect_code 2 sticket whatif tree --scenario missing &&
	test_expect_code 2 sticket whatif tree --hold 1
'

test_expect_success '-P has the table alone, and the notes on standard error' '
	sticket whatif tree --set Algorithm=classic -P >out 2>err &&
	test $(wc -l <out) = 6 && grep "^e/u4|[0-9.]*|0.500000|" out &&
	grep "does not tell which algorithm" err
'

test_expect_success 'ticket on a tree without a queue names no mover' '
	sticket whatif "$DATA/sound/sshare.txt" --set Algorithm=ticket >out &&
	says "every factor is 0, as the input shows nobody waiting" out && ! grep "moves most" out
'

# Half of the partition's GPUs weigh 500 and half 1200; a CPU weighs 10.
test_expect_success 'GPUs of no type are charged as the mix of their partition' '
	sticket whatif "$SNAPSHOTS/21-all-factors" \
		--charge ada,partition=gpu,gpus=8,time=1:00:00 >out &&
	says "adds $(((8 * 850 + 10) * 3600)) to RawUsage" out &&
	sticket whatif "$SNAPSHOTS/21-all-factors" \
		--charge ada,partition=gpu,gres/gpu:a100=8,time=1:00:00 >out &&
	says "adds $(((8 * 500 + 10) * 3600)) to RawUsage" out
'

test_expect_success 'a job larger than its partition is refused' '
	test_expect_code 2 sticket whatif "$SNAPSHOTS/21-all-factors" \
		--add-job gus,partition=gpu,gpus=17 2>err &&
	grep "partition gpu has 16" err
'

test_expect_success 'a misspelt partition in FairShareBy leaves the jobs as they are' '
	sticket whatif "$SNAPSHOTS/21-all-factors" --set FairShareBy=gpux:gres/gpu --json >out &&
	json_is out "all(.jobs[]; .priority == .recorded_priority)"
'

test_expect_success 'of a long queue only the jobs that move are shown' '
	sticket whatif "$SNAPSHOTS/21-all-factors" --hold 5 >out &&
	says "of 11 pending jobs" out && says "The 7 pending jobs that move most" out &&
	says "has a row and a place in each" out
'

test_expect_success 'a task of an array is held only if it is a job of its own' '
	sticket whatif "$SNAPSHOTS/24-job-states" --hold 5_9 >out &&
	says "Job 7 moves most" out &&
	test_expect_code 2 sticket whatif "$SNAPSHOTS/24-job-states" --hold 5_3 2>err &&
	grep "with other tasks as job 5" err
'

test_done
