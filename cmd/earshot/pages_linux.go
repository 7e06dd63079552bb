package main

import (
	"debug/elf"
	"syscall"
)

// releaseStartUpPages unmaps the executable's read-only pages. Starting touches most of them once, above all
// for the libraries of Temporal's server, and the kernel maps those that are still in use again from its cache.
func releaseStartUpPages() {
	self, err := elf.Open("/proc/self/exe")
	if err != nil {
		return
	}
	defer self.Close()
	for _, segment := range self.Progs {
		// Only a fixed executable lies at the addresses that its file gives.
		if self.Type == elf.ET_EXEC && segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_W == 0 {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, uintptr(segment.Vaddr), uintptr(segment.Memsz), syscall.MADV_DONTNEED)
		}
	}
}
