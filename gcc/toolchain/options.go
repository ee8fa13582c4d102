package toolchain

// TakesValue knows the options whose next argument could pass for an input, or for another option.
func TakesValue(flag string) bool {
	switch flag {
	case "-o", "--output", "-x", "--language", "-A", "-B", "-D", "-F", "-G", "-I", "-L", "-T", "-U", "-e", "-l", "-u", "-z",
		"-MF", "-MJ", "-MQ", "-MT", "-idirafter", "-imacros", "-imultiarch", "-imultilib", "-include", "--include", "-include-pch",
		"-iprefix", "-iquote", "-isysroot", "-isystem", "-iwithprefix", "-iwithprefixbefore", "--sysroot", "--param",
		"-aux-info", "-auxbase", "-auxbase-strip", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-specs", "--specs", "-wrapper",
		"--imacros", "--define-macro", "--undefine-macro", "--include-directory", "--dumpbase", "--dumpbase-ext", "--dumpdir", "--dump",
		"-Xanalyzer", "-Xassembler", "-Xclang", "-Xlinker", "-Xpreprocessor", "-mllvm",
		"-arch", "-target", "-triple", "-main-file-name", "-resource-dir", "--config", "--serialize-diagnostics":
		return true
	}
	return false
}
