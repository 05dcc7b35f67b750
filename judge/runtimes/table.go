// Package runtimes says how each language is built and run, and finds its toolchain on this machine.
package runtimes

import (
	"fmt"
	"strings"
	"time"

	"github.com/genesis-arena/gynt/judge/sandbox"
)

// Where a sandbox has things.
const (
	SourceDir = "/service"
	BuildDir  = "/build"
	DriverDir = "/judge"
	// OutDir is where a build leaves what is then mounted at BuildDir.
	OutDir = sandbox.Scratch + "/out"
)

// Class is a set of limits.
type Class struct {
	Name       string
	Build, Run sandbox.Limits
	// Checks is the time for all of a contract's runs together.
	Checks time.Duration
}

func standard() Class {
	limits := sandbox.Limits{Time: 10 * time.Second, Memory: 512 << 20, Output: 4 << 20, Scratch: 64 << 20, CPUs: 1, Processes: 128}
	return Class{"standard", limits, limits, 2 * time.Minute}
}

func heavy() Class {
	run := sandbox.Limits{Time: 2 * time.Minute, Memory: 4 << 30, Output: 4 << 20, Scratch: 1 << 30, CPUs: 2, Processes: 512}
	build := run
	build.Time, build.Output = 10*time.Minute, 256<<20 // What it built leaves the sandbox as its output.
	return Class{"heavy", build, run, 5 * time.Minute}
}

// Runtime is one language. In its commands, {entry} is the entry file, {folder} that file's folder,
// {class} its name as a Java class, {sources} every source file, and {memory} the limit in bytes.
type Runtime struct {
	Name  string
	Class Class
	// Extensions picks the source files.
	Extensions []string
	// Check only finds syntax errors. Build leaves files in OutDir.
	Check, Build, Run string
	Env               []string
	// Driver is the file that runs one test of a suite with no entry of its own, and Test its command.
	Driver, Test string

	// Locate runs on the host, and prints the toolchain's folder, or its one file. Version runs in the sandbox.
	Locate, Version string
	// Settings is patterns of files outside the toolchain that it needs.
	Settings []string
	// Install names its Debian package, and Image its container image.
	Install, Image string
}

// All returns every runtime.
func All() []Runtime {
	return []Runtime{{
		Name: "starlark", Class: standard(), Extensions: []string{".star"}, Image: "docker.io/library/debian:stable-slim",
		Check: interpreter + " check {sources}", Run: interpreter + " run {entry}", Test: interpreter + " test {sources}", Version: interpreter + " version",
	}, {
		Name: "python", Class: standard(), Extensions: []string{".py"}, Install: "python3", Image: "docker.io/library/python:3-slim",
		Locate: `python3 -I -c print(__import__("sys").base_prefix)`, Version: "python3 --version",
		Check: "python3 -I -X pycache_prefix=" + sandbox.Scratch + " -m py_compile {sources}", Run: "python3 -B -X utf8 {entry}",
		Driver: "driver.py", Test: "python3 -I -B -X utf8 " + DriverDir + "/driver.py {sources}",
	}, {
		Name: "node", Class: standard(), Extensions: []string{".js", ".mjs", ".cjs"}, Install: "nodejs", Image: "docker.io/library/node:lts-slim",
		Locate: "node -p process.execPath", Version: "node --version",
		Check: "node --check {entry}", Run: "node {entry}",
		Driver: "driver.mjs", Test: "node " + DriverDir + "/driver.mjs {sources}",
	}, {
		Name: "go", Class: heavy(), Extensions: []string{".go"}, Install: "golang", Image: "docker.io/library/golang:1",
		Locate: "go env GOROOT", Version: "go version",
		Build: "go build -buildvcs=false -o " + OutDir + "/main {folder}", Run: BuildDir + "/main",
		Env: []string{"GO111MODULE=auto", "GOPROXY=off", "GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOMAXPROCS=2"},
	}, {
		Name: "rust", Class: heavy(), Extensions: []string{".rs"}, Install: "rustc", Image: "docker.io/library/rust:1-slim",
		Locate: "rustc --print sysroot", Version: "rustc --version",
		Build: "rustc --edition 2021 --crate-name main -O -C strip=debuginfo -C linker=gcc -o " + OutDir + "/main {entry}", Run: BuildDir + "/main",
		Env: []string{"RUSTUP_HOME=/usr/local/rustup"}, // where the image has it
	}, {
		Name: "c", Class: heavy(), Extensions: []string{".c"}, Install: "gcc", Image: "docker.io/library/gcc:14",
		Version: "gcc --version", Build: "gcc -O2 -o " + OutDir + "/main {sources} -lm", Run: BuildDir + "/main",
	}, {
		Name: "cpp", Class: heavy(), Extensions: []string{".cpp", ".cc", ".cxx"}, Install: "g++", Image: "docker.io/library/gcc:14",
		Version: "g++ --version", Build: "g++ -std=c++20 -O2 -o " + OutDir + "/main {sources}", Run: BuildDir + "/main",
	}, {
		Name: "java", Class: heavy(), Extensions: []string{".java"}, Install: "default-jdk-headless", Image: "docker.io/library/eclipse-temurin:21",
		Locate: "java -XshowSettings:properties -version", Version: "javac -version", Settings: []string{"/etc/java*"},
		Build: "javac -J-XX:+UseSerialGC -J-XX:ActiveProcessorCount=2 -proc:none -encoding UTF-8 -d " + OutDir + " {sources}",
		Run:   "java -XX:+UseSerialGC -XX:ActiveProcessorCount=2 -XX:MaxRAM={memory} -XX:MaxRAMPercentage=75 -Dfile.encoding=UTF-8 -cp " + BuildDir + " {class}",
	}}
}

// Find returns the runtime of a name.
func Find(name string) (Runtime, error) {
	var names []string
	for _, r := range All() {
		if r.Name == name {
			return r, nil
		}
		names = append(names, r.Name)
	}
	return Runtime{}, fmt.Errorf("%.40q is not a runtime; they are %s", name, strings.Join(names, ", "))
}
