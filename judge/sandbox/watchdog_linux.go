package sandbox

import (
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const watchPause = 10 * time.Millisecond

// watch stands in for cgroups: it adds up what a process and its descendants use, until the run has ended.
func watch(pid int, limits Limits, s *supervisor, ended <-chan struct{}) {
	for looks := time.Tick(watchPause); ; {
		select {
		case <-ended:
			return
		case <-looks:
		}
		switch memory, threads := usage(os.DirFS("/proc"), pid, limits.Processes); {
		case threads > limits.Processes:
			s.exceed(ProcessLimit)
		case memory > limits.Memory:
			s.exceed(MemoryLimit)
		}
	}
}

var memoryField = regexp.MustCompile(`(?m)^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB$`)

// usage walks down from a process. Orphans go to the sandbox's init, so none escapes. It stops counting past a number of threads.
func usage(proc fs.FS, root, most int) (memory int64, threads int) {
	for queue := []string{strconv.Itoa(root)}; len(queue) > 0 && threads <= most; queue = queue[1:] {
		// A process that has just ended has no files, and uses nothing.
		tasks, _ := fs.ReadDir(proc, queue[0]+"/task")
		var own int64
		for _, task := range tasks {
			folder := queue[0] + "/task/" + task.Name()
			children, _ := fs.ReadFile(proc, folder+"/children")
			queue, threads = append(queue, strings.Fields(string(children))...), threads+1
			// Any thread shows the process's memory, except one that has ended, as the first may have.
			if own == 0 {
				own = resident(proc, folder)
			}
		}
		memory += own
	}
	return memory, threads
}

func resident(proc fs.FS, task string) (size int64) {
	status, _ := fs.ReadFile(proc, task+"/status")
	for _, field := range memoryField.FindAllSubmatch(status, -1) {
		kibibytes, _ := strconv.ParseInt(string(field[1]), 10, 64)
		size += kibibytes << 10
	}
	return size
}
