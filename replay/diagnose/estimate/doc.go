// Package estimate tells whether a replay's time rests on something that its trace does not say.
package estimate
