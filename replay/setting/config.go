package setting

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"rankstep/trace/unit"
)

// Parse returns the settings that the values of smpirun's --cfg options give. Each is KEY:VALUE, or
// several of those with spaces or commas between them. Keys have their 3.x or 4.x spelling.
// A setting that would change SimGrid's clocks is either honoured or an error.
func Parse(options ...string) (Settings, error) {
	config, err := NewConfig(options...)
	if err != nil {
		return Settings{}, err
	}
	return config.Settings()
}

// Config gathers settings from the command line and then from a platform file.
type Config struct {
	draft
	given map[*key]string // the spelling by which each key was last given
}

// A draft holds apart the settings whose meaning depends on the network model, which may come last.
type draft struct {
	Settings
	model              string
	latency, bandwidth Factors
	weightS, tcpGamma  *float64
	crossTraffic       *bool
}

// NewConfig starts from the command line, as [Parse] does. The last value of a key wins.
func NewConfig(options ...string) (*Config, error) {
	c := &Config{draft{Settings: Default(), model: "SMPI"}, map[*key]string{}}
	separates := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	for _, option := range options {
		for pair := range strings.FieldsFuncSeq(option, separates) {
			name, value, ok := strings.Cut(pair, ":")
			if !ok {
				return nil, fmt.Errorf("setting %q is not of the form KEY:VALUE", pair)
			}
			k, err := lookup(name)
			if err == nil {
				err = c.set(k, name, value)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// SetFromPlatform takes a <prop> of a platform's <config>, unless its key already has a value.
func (c *Config) SetFromPlatform(name, value string) error {
	k, err := lookup(name)
	switch {
	case err != nil || c.given[k] != "":
		return err
	case k.preset != "":
		if value != k.preset {
			c.note("the platform's %s:%q has no effect, because smpirun sets that key itself; give it with --cfg",
				k.names[0], value)
		}
		return nil
	}
	return c.set(k, name, value)
}

func (c *Config) set(k *key, name, value string) error {
	c.given[k] = name
	if err := k.apply(&c.draft, value); err != nil {
		return fmt.Errorf("setting %q: %w", name, err)
	}
	return nil
}

func (d *draft) note(format string, args ...any) {
	d.Notes = append(slices.Clip(d.Notes), fmt.Sprintf(format, args...))
}

// models are the defaults of each network model other than SMPI.
var models = map[string]struct {
	latency, bandwidth, weightS float64
	withoutTCP                  bool // no window and no acknowledgements
}{
	"LV08": {latency: 13.01, bandwidth: 0.97, weightS: 20537},
	"CM02": {latency: 1, bandwidth: 1},
	"raw":  {latency: 1, bandwidth: 1, withoutTCP: true},
}

// Settings puts together what has been given.
func (c *Config) Settings() (Settings, error) {
	d := c.draft
	if model, ok := models[d.model]; ok {
		d.LatencyFactor, d.BandwidthFactor = constant(model.latency), constant(model.bandwidth)
		d.WeightS = model.weightS
		if model.withoutTCP {
			d.TCPGamma, d.CrossTraffic = 0, false
		}
	}
	if d.latency != nil {
		d.LatencyFactor = d.latency
	}
	if d.bandwidth != nil {
		d.BandwidthFactor = d.bandwidth
	}
	// In SimGrid 3.32 a factor's smpi key serves only the SMPI model, and its network key only the others.
	for _, k := range []*key{latencyFactor, bandwidthFactor} {
		if name := c.given[k]; name != "" && strings.HasPrefix(canonical(name), "smpi/") != (d.model == "SMPI") {
			d.note("%s applies to the %s model as in SimGrid 4; SimGrid 3.32 would not apply it", name, d.model)
		}
	}
	d.WeightS = *cmp.Or(d.weightS, &d.WeightS)
	d.TCPGamma = *cmp.Or(d.tcpGamma, &d.TCPGamma)
	d.CrossTraffic = *cmp.Or(d.crossTraffic, &d.CrossTraffic)
	zero := func(f Factor) bool { return f.Value == 0 }
	if slices.ContainsFunc(d.BandwidthFactor, zero) {
		return Settings{}, errors.New("a bandwidth factor of 0 would stop every message")
	}
	if slices.ContainsFunc(d.LatencyFactor, zero) && !slices.Equal(d.LatencyFactor, constant(0)) {
		return Settings{}, errors.New("a latency factor of 0 is supported only as the one factor for all sizes")
	}
	if d.AsyncLimit > d.EagerLimit {
		return Settings{}, fmt.Errorf("smpi/async-small-thresh (%s) must not exceed smpi/send-is-detached-thresh (%s)",
			unit.ExactBytes(d.AsyncLimit), unit.ExactBytes(d.EagerLimit))
	}
	return d.Settings, nil
}
