package kernel

// The odd factors of the hash that picks the values to drop. The GPU's kernel in norms.cu has the same hash.
const (
	Spread = 0x9e3779b1
	Stir1  = 0x85ebca6b
	Stir2  = 0xc2b2ae35
)

// Mask says which values of a matrix to drop. It hashes each value's number, so no mask is stored, and the backward
// pass drops the same ones. Numbers are held multiplied by [Spread].
type Mask struct {
	// Lanes has the numbers of a group's columns. First is that of the first value, and RowStep the length of a row.
	Lanes          []uint32
	First, RowStep uint32
	// A value is kept, and multiplied by Scale, if half its hash is above Threshold.
	Key, Threshold uint32
	Scale          float32
}

var lanes = func() (spread []uint32) {
	for lane := range uint32(Group) {
		spread = append(spread, lane*Spread)
	}
	return spread
}()

// NewMask returns the mask for some rows of a matrix with so many columns, from the row first on.
func NewMask(rate float64, seed uint64, first, columns int) Mask {
	return Mask{
		Lanes:     lanes,
		First:     (uint32(first*columns) + uint32(seed)) * Spread,
		RowStep:   uint32(columns) * Spread,
		Key:       uint32(seed >> 32),
		Threshold: uint32(float64(float32(rate)) * (1<<31 - 1)),
		Scale:     1 / (1 - float32(rate)),
	}
}

// dropout sets dst to x with some values zeroed, and the rest scaled up.
func dropout(dst, x Matrix, mask Mask) {
	for i := range dst.Rows {
		out := dst.PaddedRow(i)
		for j, value := range x.PaddedRow(i) {
			hash := mask.First + uint32(i)*mask.RowStep + uint32(j)*Spread
			hash = (hash ^ hash>>16 ^ mask.Key) * Stir1
			hash = (hash ^ hash>>13) * Stir2
			out[j] = 0
			if hash>>1 > mask.Threshold {
				out[j] = value * mask.Scale
			}
		}
	}
}
