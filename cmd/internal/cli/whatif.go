package cli

// departures are the what-if switches behind a result, which has to say that it is not SimGrid's.
type departures struct {
	WhatIf []string `json:"what_if,omitempty"`
}

func (j *job) departures() departures { return departures{} }

func (d departures) text() string { return "" }
