package flat

import "github.com/klauspost/compress/s2"

// Packed returns an image that is several times smaller, and slower to load.
func (im *Image) Packed() Image {
	packed := Image{columns: make([]column, len(im.columns))}
	var transposed, encoded []byte
	for i, c := range im.columns {
		if !c.packed && c.items >= fewestPacked {
			// The same field of neighbouring items tends to be alike, so its bytes go together.
			transposed = append(transposed[:0], c.data...)
			transpose(transposed, c.data, c.items, c.each)
			encoded = s2.Encode(encoded[:cap(encoded)], transposed)
			c.data, c.packed = append([]byte(nil), encoded...), true
		}
		packed.columns[i] = c
	}
	return packed
}

const fewestPacked = 16

func (c *column) unpack(into []byte) {
	transposed, err := s2.Decode(nil, c.data)
	if err != nil {
		panic(err) // the bytes never left this process
	}
	transpose(into, transposed, c.each, c.items)
}

// transpose goes by tiles, each of which stays in the processor's cache.
func transpose(to, from []byte, rows, columns int) {
	const tile = 256
	for top := 0; top < rows; top += tile {
		for left := 0; left < columns; left += tile {
			for row := top; row < min(top+tile, rows); row++ {
				at := left*rows + row
				for _, b := range from[row*columns+left : row*columns+min(left+tile, columns)] {
					to[at] = b
					at += rows
				}
			}
		}
	}
}
