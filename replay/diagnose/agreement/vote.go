package agreement

// Vote finds a member with the commonest key, and the members whose key differs from it.
// A tie goes to the member that comes first, or for which prefer holds.
func Vote[K comparable](members int, key func(i int) (k K, votes bool), prefer func(i, over int) bool) (usual int, odd []int) {
	var first K
	usual, unanimous := -1, true
	for i := 0; i < members && unanimous; i++ {
		if k, votes := key(i); votes && usual < 0 {
			first, usual = k, i
		} else if votes {
			unanimous = k == first
		}
	}
	if unanimous {
		return usual, nil
	}
	tally := map[K]int{}
	for i := range members {
		if k, votes := key(i); votes {
			tally[k]++
		}
	}
	seen := map[K]bool{first: true}
	for i := range members {
		if k, votes := key(i); votes && !seen[k] {
			if seen[k] = true; tally[k] > tally[first] || tally[k] == tally[first] && prefer != nil && prefer(i, usual) {
				first, usual = k, i
			}
		}
	}
	for i := range members {
		if k, votes := key(i); votes && k != first {
			odd = append(odd, i)
		}
	}
	return usual, odd
}
