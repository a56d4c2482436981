package source

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"rankstep/trace"
	"rankstep/trace/textfile"
)

// mostWorkers bounds the goroutines that read files at once.
const mostWorkers = 4

// openPlain does for many listed paths at once what openListed does for one, as long as they are regular files that
// need no repair. The others are left nil, and so may those be that follow one.
func (l *finder) openPlain(paths []string) []*File {
	files := make([]*File, len(paths))
	workDir, err := os.Getwd()
	if err != nil {
		return files
	}
	const leastShare = 16
	count := min(runtime.GOMAXPROCS(0), mostWorkers, 1+len(paths)/leastShare)
	work := func(first int) {
		buffer := make([]byte, textfile.HeadBytes)
		for i := first; i < len(paths) && l.ctx.Err() == nil; i += count {
			files[i] = plainFile(paths[i], workDir, buffer)
			if files[i] == nil {
				return
			}
		}
	}
	var workers sync.WaitGroup
	for first := 1; first < count; first++ {
		workers.Go(func() { work(first) })
	}
	work(0)
	workers.Wait()
	return files
}

func plainFile(path, workDir string, buffer []byte) *File {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	disk, err := openRegular(path)
	if err != nil {
		return nil
	}
	defer disk.Close()
	head := buffer[:min(info.Size(), textfile.HeadBytes)]
	if _, err := disk.ReadAt(head, 0); err != nil || !textfile.IsPlain(head) || hasLoneCR(head) {
		return nil
	}
	if filepath.IsAbs(path) {
		workDir = ""
	}
	return &File{File: trace.File{Name: path, Path: filepath.Join(workDir, path)}, size: info.Size()}
}
