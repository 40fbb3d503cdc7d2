# Usage: awk -v seed=N -v safe=0|1 -v later=0|1 -f random-limits.awk
#
# Write the files "tree", for the sandbox, and "jobs", with a line for each:
# WAVE USER SBATCH_OPTION...
# and "counts", with NAME ACCOUNT for each limit on submitting or on ageing.
#
# The cluster is made of cells that share no counter: a department, a lab in it,
# two users and a QOS. There is a cell for each kind of limit on each kind of
# owner, and mixed cells with several limits and QOS flags at random. The last
# job of a cell is its largest. later=1 adds the limits that 22.05 lacks.

# Park and Miller's generator, so that every awk draws the same.
function draw(least, most) {
	state = state * 16807 % 2147483647
	return least + state % (most - least + 1)
}

function pick(words, all, count) {
	count = split(words, all, " ")
	return all[draw(1, count)]
}

# A value that some of a cell's jobs will meet, and some not.
function value_of(name, tres, unit) {
	if (name ~ /Jobs/)
		return draw(1, 3) + (name ~ /Submit|Accrue/)
	if (name == "MaxWall")
		return draw(40, 100)
	if (name == "GrpWall")
		return safe ? draw(60, 110) : 0
	tres = pick(name ~ /PerNode|MinTRES/ ? "cpu mem gres/gpu" : "cpu mem gres/gpu gres/gpu node billing")
	unit = tres == "mem" ? 200 : tres == "cpu" ? 2 : tres == "billing" ? 10 : 1
	if (name == "GrpTRESMins" && !safe)
		return tres "=0"
	if (name == "MinTRES")
		return tres "=" 3 * unit
	if (tres == "node" && name !~ /Mins/)
		return "node=" draw(1, 2)
	return tres "=" draw(2, name ~ /^Grp|User|Account/ ? 8 : 3) * unit * (name ~ /Mins/ ? 40 : 1)
}

function add_limit(owner, name, value) {
	if ((owner, name) in has)
		return
	has[owner, name]
	value = value_of(name)
	# An association can begin with its allocation spent; a QOS cannot.
	if (value ~ /(^|=)0$/ && owner != "qos") {
		sub(/0$/, draw(1, 20), value)
		spent = " WallUsage=1800 TRESUsage=cpu=1800,mem=1800,node=1800,billing=1800,gres/gpu=1800"
	}
	limits[owner] = limits[owner] " " name "=" value
}

function job_options(wave, nodes, gpus) {
	nodes = wave == WAVES ? 3 : pick("1 1 1 2")
	gpus = wave == WAVES ? 4 : wave == 1 ? 1 : draw(0, 3)
	return " -N" nodes " -c" (wave == WAVES ? 7 : wave == 1 ? 1 : draw(1, 4)) \
		(gpus ? " --gres=gpu:" gpus : "") \
		(wave > 1 && wave < WAVES && draw(0, 2) == 0 ? " --mem=" 100 * draw(1, 6) : "") \
		" -t" (wave == WAVES ? 120 : draw(20, 70))
}

function end_cell(partitions, wave) {
	cell++
	print "qos q" cell limits["qos"] >"tree"
	print "account dept" cell " QOS=q" cell " DefaultQOS=q" cell limits["dept"] >"tree"
	print "account lab" cell " Parent=dept" cell limits["lab"] >"tree"
	print "user ann Account=lab" cell limits["user"] spent >"tree"
	print "user bob Account=lab" cell >"tree"
	for (wave = 1; partitions && wave <= WAVES; wave++)
		print wave, (wave % 3 == 2 ? "bob" : "ann"), "-A lab" cell, \
			"-p " pick(partitions) job_options(wave) >"jobs"
	split("", limits)
	split("", has)
	spent = ""
}

function add_count_cells(owners, kinds, names, i) {
	for (i = split(kinds, names, " "); i > 0; i--) {
		add_limit(pick(owners), names[i])
		end_cell("")
		print names[i], "lab" cell >"counts"
	}
}

BEGIN {
	WAVES = 6
	state = 7919 * seed + 1
	either = "GrpJobs GrpWall GrpTRES GrpTRESMins GrpTRESRunMins MaxWall MaxTRES MaxTRESPerNode MaxTRESMins"
	of_assoc = either " MaxJobs"
	of_qos = either " MinTRES MaxJobsPerUser MaxJobsPerAccount MaxTRESPerUser MaxTRESPerAccount" \
		(later ? " MaxTRESRunMinsPerUser MaxTRESRunMinsPerAccount" : "")

	# The first of these switches limits off, and never binds.
	print "qos loose GrpTRES=gres/gpu=9999 GrpJobs=9999 MaxTRES=cpu=999 MaxWall=999" >"tree"
	print "qos tight MaxTRESPerAccount=gres/gpu=" draw(5, 8) " MaxTRES=mem=" draw(900, 1500) >"tree"

	for (i = split(of_assoc, names, " "); i > 0; i--) {
		add_limit(pick("dept lab user"), names[i])
		end_cell("plain")
	}
	for (i = split(of_qos, names, " "); i > 0; i--) {
		add_limit("qos", names[i])
		end_cell("plain")
	}
	end_cell("brief")
	end_cell("narrow")
	end_cell("wide")
	for (i = 0; i < 14; i++) {
		for (n = draw(3, 5); n > 0; n--) {
			owner = pick("dept lab user qos qos")
			add_limit(owner, pick(owner == "qos" ? of_qos : of_assoc " GrpTRES MaxTRES"))
		}
		limits["qos"] = limits["qos"] " " pick("Priority=0 Flags=OverPartQOS Flags=OverPartQOS " \
			"Flags=PartitionTimeLimit LimitFactor=2 LimitFactor=0.5 UsageFactor=2 UsageFactor=0 " \
			"UsageFactor=0.5@Flags=UsageFactorSafe")
		sub(/@/, " ", limits["qos"])
		end_cell("plain loose loose tight brief")
	}
	add_count_cells("dept lab", "GrpSubmitJobs MaxSubmitJobs GrpJobsAccrue MaxJobsAccrue")
	add_count_cells("qos", "GrpSubmitJobs MaxSubmitJobsPerUser MaxSubmitJobsPerAccount " \
		"GrpJobsAccrue MaxJobsAccruePerUser MaxJobsAccruePerAccount")
}
