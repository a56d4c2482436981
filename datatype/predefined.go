package datatype

// A predefinedType is one row of the table of ids.
type predefinedType struct {
	name    string
	simGrid Bytes // the size that SimGrid charges
	shape   shape // what the MPI standard says that it holds
}

// A shape is the content of a predefined type: one element, or a value and its partner.
type shape struct {
	first, second ID // the elements of a pair
	isPair        bool
	size          Bytes // of a single element
	alignment     Bytes
}

func scalar(size Bytes) shape    { return shape{size: size, alignment: max(size, 1)} }
func complexOf(size Bytes) shape { return shape{size: size, alignment: size / 2} }
func pair(first, second ID) shape {
	return shape{first: first, second: second, isPair: true}
}

// predefined is indexed by ID, in the numbering of SimGrid 3.27 and later.
// Sizes are those of x86-64 Linux.
var predefined = [...]predefinedType{
	0:  {"double", 8, scalar(8)},
	1:  {"int", 4, scalar(4)},
	2:  {"char", 1, scalar(1)},
	3:  {"short", 2, scalar(2)},
	4:  {"long", 8, scalar(8)},
	5:  {"float", 4, scalar(4)},
	6:  {"byte", 1, scalar(1)},
	7:  {"long_long", 8, scalar(8)},
	8:  {"signed_char", 1, scalar(1)},
	9:  {"unsigned_char", 1, scalar(1)},
	10: {"unsigned_short", 2, scalar(2)},
	11: {"unsigned", 4, scalar(4)},
	12: {"unsigned_long", 8, scalar(8)},
	13: {"unsigned_long_long", 8, scalar(8)},
	14: {"long_double", 16, scalar(16)},
	15: {"wchar", 4, scalar(4)},
	16: {"c_bool", 1, scalar(1)},
	17: {"int8_t", 1, scalar(1)},
	18: {"int16_t", 2, scalar(2)},
	19: {"int32_t", 4, scalar(4)},
	20: {"int64_t", 8, scalar(8)},
	21: {"uint8_t", 1, scalar(1)},
	22: {"uint16_t", 2, scalar(2)},
	23: {"uint32_t", 4, scalar(4)},
	24: {"uint64_t", 8, scalar(8)},
	25: {"c_float_complex", 8, complexOf(8)},
	26: {"c_double_complex", 16, complexOf(16)},
	27: {"c_long_double_complex", 32, complexOf(32)},
	28: {"aint", 8, scalar(8)},
	29: {"offset", 8, scalar(8)},
	30: {"float_int", 8, pair(Float, Int)},
	31: {"long_int", 16, pair(Long, Int)},
	32: {"double_int", 16, pair(Double, Int)},
	33: {"short_int", 8, pair(Short, Int)},
	34: {"2int", 8, pair(Int, Int)},
	35: {"2float", 8, pair(Float, Float)},
	36: {"2double", 16, pair(Double, Double)},
	37: {"2long", 16, pair(Long, Long)},
	38: {"real", 4, scalar(4)},
	39: {"real4", 4, scalar(4)},
	40: {"real8", 8, scalar(8)},
	41: {"real16", 16, scalar(16)},
	42: {"complex8", 8, complexOf(8)},
	43: {"complex16", 16, complexOf(16)},
	44: {"complex32", 16, complexOf(32)}, // SimGrid's size is wrong
	45: {"integer1", 4, scalar(1)},       // SimGrid's size is wrong
	46: {"integer2", 2, scalar(2)},
	47: {"integer4", 4, scalar(4)},
	48: {"integer8", 8, scalar(8)},
	49: {"integer16", 16, scalar(16)},
	50: {"long_double_int", 32, pair(longDouble, Int)},
	51: {"cxx_bool", 1, scalar(1)},
	52: {"cxx_float_complex", 8, complexOf(8)},
	53: {"cxx_double_complex", 16, complexOf(16)},
	54: {"cxx_long_double_complex", 32, complexOf(32)},
	55: {"ub", 0, scalar(0)},
	56: {"lb", 0, scalar(0)},
	57: {"packed", 1, scalar(1)},
	58: {"ptr", 8, scalar(8)},
	59: {"count", 8, scalar(8)},
}

// aliases are the names that share another name's id, as a C program sees them.
var aliases = [...]struct {
	name string
	id   ID
}{
	{"long_long_int", 7},
	{"c_complex", 25},
	{"integer", Int},
	{"logical", Int},
	{"logical1", 21},
	{"logical2", 22},
	{"logical4", 23},
	{"logical8", 24},
	{"character", Char},
	{"double_precision", Double},
	{"2integer", 34},
	{"2real", 35},
	{"2double_precision", 36},
	{"complex", 25},
	{"double_complex", 26},
	{"derived", Derived},
	{"datatype_null", Derived},
}
