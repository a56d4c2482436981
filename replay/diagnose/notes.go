package diagnose

func (x *examination) smpirunNotes() (notes []Remark) {
	for _, q := range x.tr.Quirks() {
		place := Place{Ref: q.Ref, Place: q.Place}
		if q.Ref.Rank < 0 {
			place.Ref.Index = -1
		}
		notes = append(notes, Remark{Message: q.Kind.Effect(), Count: 1, Places: []Place{place}})
	}
	return notes
}
