package platform

// The limits on a platform, beyond which it is refused at once.
const (
	MaxHosts     = 1 << 20
	MaxLinks     = 1 << 24
	MaxDepth     = 64        // of zones inside zones
	MaxFileBytes = 256 << 20 // for a platform file or a host file
	MaxNameBytes = 255

	maxNames      = 2 * MaxHosts // hosts, routers and zones together
	maxDimensions = 64           // numbers in one list of topo_parameters
	maxLegs       = 4096         // parts of one route
)

// product multiplies counts. A result above MaxLinks is only known to be so, and never overflows.
func product(counts ...int) int {
	const tooMany = MaxLinks + 1
	result := 1
	for _, count := range counts {
		result = min(result*min(count, tooMany), tooMany)
	}
	return result
}
