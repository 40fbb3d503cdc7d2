#!/bin/bash
# shellcheck disable=SC2016,SC2034 # sharness evaluates the tests, and reads these
test_description='sticket forecast'
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

export TZ=UTC
cat >tree <<'END'
Account|User|RawShares|RawUsage|GrpTRESRaw
root|||9000000|gres/gpu=300
 big||1|8000000|gres/gpu=200
  big|heavy|1|8000000|gres/gpu=200
 small||1|1000000|gres/gpu=100
  small|light|1|1000000|gres/gpu=100
END

forecast() { sticket forecast tree --user heavy --from 2026-01-06 "$@" >out; }

test_expect_success 'eight times the usage takes three half-lives, as assumed' '
	forecast --pass light &&
	says "If big/heavy starts no more jobs and the others go on as they have" out &&
	says "heavy passes small/light after 21 days, on 2026-01-27" out &&
	says "Usage halves every 7 days (Slurm" out
'

test_expect_success 'the half-life can be given' '
	forecast --pass light --set PriorityDecayHalfLife=2-0 --json &&
	json_is out ".pass_secs / 86400 | near(6; 0.01)"
'

test_expect_success 'decay alone changes nothing' '
	forecast --others idle --target 0.5 --set Algorithm=classic --json &&
	json_is out ".target_secs == null" &&
	json_is out ".points | all(.fairshare | near(pow(2; -16 / 9); 1e-9))" &&
	json_is out ".summary | test(\"does not reach 0.5 within 365 days\")"
'

test_expect_success 'a reset counts' '
	forecast --others idle --rate light=1 --pass light \
		--set PriorityUsageResetPeriod=WEEKLY &&
	says "heavy passes small/light after 5 days, on 2026-01-11 00:00" out &&
	grep "2026-01-12.*reset" out
'

test_expect_success 'a planned job that doubles the usage costs a half-life' '
	forecast --pass light --charge heavy,cpus=8000,time=16:40 --json &&
	json_is out ".pass_secs / 86400 | near(28; 0.01)"
'

test_expect_success 'under FairShareBy the partition chooses the usage' '
	forecast --pass light --set FairShareBy=gpu:gres/gpu -p gpu --json &&
	json_is out ".pass_secs / 86400 | near(7; 0.01)"
'

test_expect_success 'a partial tree gives an estimate' '
	sticket forecast "$TICKET/paste.txt" --user birch --json >out &&
	json_is out ".estimate and (.summary | test(\"estimates\"))"
'

test_expect_success 'a few of the ranks of Fair Tree tell no factor' '
	test_expect_code 2 sticket forecast "$DATA"/pastes/10-*.txt \
		--user kt2907 --target 0.5 2>err &&
	grep "rank among all users" err
'

test_expect_success 'what is missing is asked for' '
	test_expect_code 2 sticket forecast "$DATA"/pastes/14-*.txt --user orin 2>err &&
	grep sshare err &&
	test_expect_code 2 forecast --others running 2>err && grep "show job" err
'

for options in --days=0 --target=2 --step=0 --step=0:01 --rate=light \
	--rate=nobody=1 --from=2026-02-30 --others=busy --pass=big --partition=x; do
	test_expect_success "$options is refused" 'test_expect_code 2 forecast $options'
done

test_expect_success 'without decay the default is what runs now, or nothing' '
	sticket forecast "$DATA/snapshots/21-all-factors" --user ada >out &&
	says "the others run nothing" out && says "does not tell how fast" out &&
	sticket forecast "$DATA/snapshots/24-job-states" --user ada >out &&
	says "the others keep as much running" out &&
	sticket forecast "$DATA/snapshots/21-all-factors" --user ada --set PriorityDecayHalfLife=7-0 >out &&
	says "the others go on as they have" out &&
	test_expect_code 2 sticket forecast "$DATA/snapshots/21-all-factors" --user ada --others steady
'

test_expect_success 'a saved listing is on the local clock' '
	for zone in UTC JST-9; do
		TZ=$zone sticket forecast "$DATA/snapshots/21-all-factors" --user ada \
			--set PriorityUsageResetPeriod=DAILY --days 2 >$zone || return
	done &&
	grep "2026-12-25 10:" JST-9 && test_cmp UTC JST-9
'

# With equal shares ada needs log2(27119 / 1408) half-lives of 300 s.
test_expect_success 'steady usage stays level when passes are rarer than the half-life' '
	sticket forecast "$DATA/snapshots/26-ft-decay-running" --user ada --pass bo --json >out &&
	json_is out ".pass_secs | near(1280; 5)"
'

test_expect_success 'a part of a Fair Tree gives places, and no factor' '
	sticket forecast "$DATA"/pastes/03-*.txt --user qor --json >out &&
	json_is out "all(.points[]; .fairshare == null and .place == 5)"
'

DRAINED=$DATA/cases/36-drained-node/snap

test_expect_success 'two users are compared where they part' '
	sticket forecast "$DRAINED" --user ben --pass kai >out &&
	says "part within account cs, where account vision stands against account systems" out &&
	says "Account vision is still over its share" out
'

# The array has 188 tasks of one GPU, with a time limit of a day.
test_expect_success 'queued work is named, and forecast as well' '
	sticket forecast "$DRAINED" --user vision/ada >out &&
	says "ada has 1 job (188 tasks) queued, up to 4,512 GPU-hours" out &&
	sticket forecast "$DRAINED" --user vision/ada --days 14 --json >out &&
	json_is out ".points[-1].place == 47 and .queued.points[-1].place == 62"
'

test_done
