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
	given map[*key]bool
}

// A draft holds apart the settings whose meaning depends on the network model, which may come last.
type draft struct {
	Settings
	model              string
	latency, bandwidth factorChoice
	weightS            *float64
}

// A factorChoice holds the two keys that 3.x has for one factor.
type factorChoice struct{ smpi, network Factors }

// NewConfig starts from the command line, as [Parse] does. The last value of a key wins.
func NewConfig(options ...string) (*Config, error) {
	c := &Config{draft{Settings: Default(), model: "SMPI"}, map[*key]bool{}}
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
	case err != nil || c.given[k]:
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
	c.given[k] = true
	if err := k.apply(&c.draft, value); err != nil {
		return fmt.Errorf("setting %q: %w", name, err)
	}
	return nil
}

func (d *draft) note(format string, args ...any) {
	d.Notes = append(slices.Clip(d.Notes), fmt.Sprintf(format, args...))
}

// models are the constant factors and the weight of each network model other than SMPI.
var models = map[string]struct{ latency, bandwidth, weightS float64 }{
	"LV08": {13.01, 0.97, 20537},
	"CM02": {1, 1, 0},
}

// Settings puts together what has been given.
func (c *Config) Settings() (Settings, error) {
	d := c.draft
	if model, ok := models[d.model]; ok {
		d.LatencyFactor, d.BandwidthFactor = constant(model.latency), constant(model.bandwidth)
		d.WeightS = model.weightS
	}
	d.choose(&d.LatencyFactor, d.latency, "smpi/lat-factor", "network/latency-factor")
	d.choose(&d.BandwidthFactor, d.bandwidth, "smpi/bw-factor", "network/bandwidth-factor")
	d.WeightS = *cmp.Or(d.weightS, &d.WeightS)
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

// choose settles a factor. In 3.x the smpi key serves the SMPI model and the network key the
// others; in 4.x the network key serves them all.
func (d *draft) choose(factors *Factors, given factorChoice, smpiKey, networkKey string) {
	switch {
	case given.smpi != nil && d.model == "SMPI":
		*factors = given.smpi
		if given.network != nil {
			d.note("%s has no effect beside %s", networkKey, smpiKey)
		}
		return
	case given.smpi != nil:
		d.note("%s has no effect with the network model %s", smpiKey, d.model)
	}
	if given.network != nil {
		*factors = given.network
		if d.model == "SMPI" && len(given.network) == 1 {
			d.note("%s applies to the SMPI model as in SimGrid 4; SimGrid 3.32 would ignore it", networkKey)
		}
	}
}
