package replaytest

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"rankstep/replay"
)

// Case is everything that decides the clocks of a replay.
type Case struct {
	Trace Trace
	// Platform is the text of the platform file.
	Platform string
	// Hosts are the lines of the host file. With none, no host file is given.
	Hosts []string
	// Settings are spelled KEY:VALUE, as after --cfg=.
	Settings []string
}

// On puts a trace on a cluster. With fewer hosts than ranks, the hosts are shared.
func On(cluster Cluster, t Trace, settings ...string) Case {
	return Case{t, cluster.XML(), cluster.HostNames(), settings}
}

// RandomCase puts a random program on a random cluster, whose hosts are shared about one time in three.
func RandomCase(seed uint64, options Options, settings ...string) Case {
	t, random := Random(seed, options), rand.New(rand.NewPCG(seed, 2))
	cluster := Cluster{Topology: pick(random, Topologies...), Hosts: t.Ranks, Loopback: random.IntN(2) == 0}
	if random.IntN(3) == 0 {
		cluster.Hosts, cluster.Cores = max(t.Ranks/(2+random.IntN(3)), 2), 1+random.IntN(2)
	}
	return On(cluster, t, settings...)
}

const (
	platformName = "platform.xml"
	hostsName    = "hosts.txt"
)

// Write puts the case's files in a folder. It returns the arguments with which
// smpirun, or rankstep, replays them from there.
func (c Case) Write(dir string) (arguments []string, err error) {
	arguments = []string{"-np", strconv.Itoa(c.Trace.Ranks), "-platform", platformName, "-replay", IndexName}
	if c.Hosts != nil {
		arguments = append(arguments, "-hostfile", hostsName)
		err = os.WriteFile(filepath.Join(dir, hostsName), []byte(strings.Join(c.Hosts, "\n")+"\n"), 0o666)
	}
	for _, setting := range c.Settings {
		arguments = append(arguments, "--cfg="+setting)
	}
	return arguments, errors.Join(err, c.Trace.WriteFiles(dir),
		os.WriteFile(filepath.Join(dir, platformName), []byte(c.Platform), 0o666))
}

// Finish runs an engine to its end, and returns its failure or nil.
func Finish(e *replay.Engine) *replay.Failure {
	e.RunTo(replay.Last, replay.Unlimited)
	return e.Failure()
}
