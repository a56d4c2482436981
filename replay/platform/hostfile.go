package platform

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Place returns the host of each rank. Ranks take the hosts of the host file in turn, starting
// again from the top when they run out. With "" for hostfile they take all hosts, sorted by name as
// text, which is smpirun's order; on the built-in platform, rank r is on host r.
func (p *Platform) Place(ranks int, hostfile string) ([]HostID, error) {
	list, err := p.hostList(ranks, hostfile)
	if err != nil {
		return nil, err
	}
	placed := make([]HostID, ranks)
	for rank := range placed {
		placed[rank] = list[rank%len(list)]
	}
	return placed, nil
}

func (p *Platform) hostList(ranks int, hostfile string) ([]HostID, error) {
	if hostfile == "" {
		all := make([]HostID, p.Hosts())
		for i := range all {
			all[i] = HostID(i)
		}
		if p.named != nil {
			slices.SortFunc(all, func(a, b HostID) int { return strings.Compare(p.HostName(a), p.HostName(b)) })
		}
		return all, nil
	}
	if p.named == nil {
		return nil, &Error{File: hostfile, Err: errors.New("a host file needs a platform file that has its hosts")}
	}
	text, err := readText(hostfile)
	if err != nil {
		return nil, err
	}
	return p.parseHostfile(hostfile, string(text), ranks)
}

// parseHostfile checks every line, but lists no more hosts than there are ranks.
func (p *Platform) parseHostfile(path, text string, ranks int) ([]HostID, error) {
	var list []HostID
	finder := hostFinder{Platform: p}
	number := 0
	for line := range strings.Lines(lineEnds.Replace(text)) {
		number++
		host, count, err := finder.parseLine(line)
		if err != nil {
			return nil, &Error{path, number, err}
		}
		for ; count > 0 && len(list) < max(ranks, 1); count-- {
			list = append(list, host)
		}
	}
	if len(list) == 0 {
		return nil, &Error{File: path, Err: errors.New("the host file names no host")}
	}
	return list, nil
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// hostLine is a name, a count as smpirun or Open MPI writes it, and a comment. Each may be absent.
	hostLine = regexp.MustCompile(`^\s*(.*?)(?:\s*:\s*([^\s:#]*)|\s+(?i:slots)\s*=\s*([^\s#]*))?\s*(?:#.*)?\s*$`)
)

// A hostFinder looks hosts up by name, and in another letter case if that fails.
type hostFinder struct {
	*Platform
	folded map[string]HostID // notHost where two names differ only in case
}

func (f *hostFinder) parseLine(line string) (host HostID, count int, err error) {
	if found, ok := f.named[strings.TrimSpace(line)]; ok && found.host != notHost {
		return found.host, 1, nil
	}
	parts := hostLine.FindStringSubmatch(line)
	name, written := parts[1], parts[2]+parts[3]
	if name == "" && written == "" {
		return notHost, 0, nil
	}
	count = 1
	if written != "" {
		count, err = parseWhole(written)
		if err != nil {
			return notHost, 0, fmt.Errorf("count of host %.80q: %w", name, err)
		}
	}
	host = f.find(name)
	if host == notHost {
		err = fmt.Errorf("the platform has no host %.80q; its first host is %q", name, f.HostName(0))
	}
	return host, count, err
}

func (f *hostFinder) find(name string) HostID {
	if found, ok := f.named[name]; ok {
		return found.host
	}
	if f.folded == nil {
		f.folded = map[string]HostID{}
		for id := range HostID(f.Hosts()) {
			key := strings.ToLower(f.HostName(id))
			if _, twin := f.folded[key]; twin {
				id = notHost
			}
			f.folded[key] = id
		}
	}
	if host, ok := f.folded[strings.ToLower(name)]; ok {
		return host
	}
	return notHost
}
