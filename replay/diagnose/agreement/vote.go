package agreement

// vote finds the first voter with the commonest key, and the voters with another key, in rising order.
// A tie goes to the voter that comes first, unless prefer holds for a later one. If nobody votes, usual is -1.
func vote[K comparable](
	voters int, key func(i int) (k K, votes bool), prefer func(i, over int) bool,
) (usual int, odd []int) {
	// Nearly every vote is unanimous, and then needs no map.
	var winner K
	usual, unanimous := -1, true
	for i := 0; i < voters && unanimous; i++ {
		if k, votes := key(i); votes && usual < 0 {
			winner, usual = k, i
		} else if votes {
			unanimous = k == winner
		}
	}
	if unanimous {
		return usual, nil
	}
	tally := map[K]int{}
	for i := range voters {
		if k, votes := key(i); votes {
			tally[k]++
		}
	}
	seen := map[K]bool{winner: true}
	for i := range voters {
		k, votes := key(i)
		if !votes || seen[k] {
			continue
		}
		seen[k] = true
		if tally[k] > tally[winner] || tally[k] == tally[winner] && prefer != nil && prefer(i, usual) {
			winner, usual = k, i
		}
	}
	for i := range voters {
		if k, votes := key(i); votes && k != winner {
			odd = append(odd, i)
		}
	}
	return usual, odd
}
