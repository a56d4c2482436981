package full

import (
	"bytes"
	"strconv"

	"rankstep/datatype"
)

// buffer reads the value of sbuf or rbuf.
func (p *parser) buffer(k key, word []byte) datatype.Address {
	if string(word) == "null" {
		p.reject(k.String(), word)
		return 0
	}
	return p.address(k, word)
}

func (p *parser) address(k key, word []byte) datatype.Address {
	digits, isHex := bytes.CutPrefix(word, []byte("0x"))
	n, err := strconv.ParseUint(string(digits), 16, 64)
	if !isHex || err != nil || n == 0 || n > uint64(datatype.MaxAddress) {
		p.fail(k.String(), "an address from 0x1 to "+datatype.MaxAddress.String(), word, "")
	}
	return datatype.Address(n)
}

func (p *parser) readModified() {
	if p.given.has(resultModified) {
		for _, item := range p.items(resultModified) {
			p.details.Modified = append(p.details.Modified, p.address(resultModified, item))
		}
	}
}
