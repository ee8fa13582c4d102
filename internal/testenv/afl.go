package testenv

// AFLEnv has afl-fuzz run on a machine that is not set up for it, and whose cores other tests use.
// With its usual SIGKILL, the fork server would leave a stopped target behind.
func AFLEnv() []string {
	return []string{"AFL_SKIP_CPUFREQ=1", "AFL_NO_AFFINITY=1", "AFL_NO_UI=1", "AFL_KILL_SIGNAL=15", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1"}
}
